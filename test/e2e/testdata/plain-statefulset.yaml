# The baseline: the same server with neither operator nor agent.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: test-arcus-mc
spec:
  replicas: 1
  podManagementPolicy: Parallel
  serviceName: test-arcus-mc
  selector:
    matchLabels: {app: plain}
  template:
    metadata:
      labels: {app: plain}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: memcached
        image: jam2in/arcus-memcached:1.16.1
        command: [memcached, -E, /arcus-memcached/.libs/default_engine.so, -z, "zookeeper:2181"]
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
