# One plain ZooKeeper server at zookeeper:2181, to try zookeeperServers with. It is not for production.
apiVersion: v1
kind: Service
metadata:
  name: zookeeper
spec:
  selector: {app: zookeeper}
  ports:
  - {name: client, port: 2181}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: zookeeper
spec:
  serviceName: zookeeper
  selector:
    matchLabels: {app: zookeeper}
  template:
    metadata:
      labels: {app: zookeeper}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 5
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: zookeeper
        image: docker.io/library/zookeeper:3.9.4
        env:
        - {name: ZOO_ADMINSERVER_ENABLED, value: "false"}
        - {name: ZOO_MAX_CLIENT_CNXNS, value: "0"}
        - {name: ZOO_CFG_EXTRA, value: "maxSessionTimeout=2000000"}
        - {name: ZOO_DATA_LOG_DIR, value: /data}
        - {name: ZK_SERVER_HEAP, value: "256"}
        resources:
          requests: {cpu: 50m}
        readinessProbe:
          tcpSocket: {port: 2181}
          periodSeconds: 1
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
