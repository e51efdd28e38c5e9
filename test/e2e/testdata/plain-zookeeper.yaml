# The baseline: three members with a fixed configuration, and neither operator nor agent.
apiVersion: v1
kind: Service
metadata:
  name: zk-arcus-zk
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: plain}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: zk-arcus-zk
spec:
  replicas: 3
  podManagementPolicy: Parallel
  serviceName: zk-arcus-zk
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
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: zookeeper
        image: docker.io/library/zookeeper:3.9.4
        command: [bash, -c, 'ZOO_MY_ID=$((${HOSTNAME##*-} + 1)) exec /docker-entrypoint.sh zkServer.sh start-foreground']
        env:
        - name: ZOO_SERVERS
          value: >-
            server.1=zk-arcus-zk-0.zk-arcus-zk:2888:3888;2181
            server.2=zk-arcus-zk-1.zk-arcus-zk:2888:3888;2181
            server.3=zk-arcus-zk-2.zk-arcus-zk:2888:3888;2181
        - {name: ZOO_ADMINSERVER_ENABLED, value: "false"}
        - {name: ZOO_4LW_COMMANDS_WHITELIST, value: "srvr,conf"}
        - {name: ZOO_DATA_LOG_DIR, value: /data}
        - {name: ZK_SERVER_HEAP, value: "256"}
        volumeMounts:
        - {name: data, mountPath: /data}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
  volumeClaimTemplates:
  - metadata:
      name: data
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests: {storage: 1Gi}
