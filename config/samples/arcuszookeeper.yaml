apiVersion: jam2in.com/v1
kind: ArcusZookeeper
metadata:
  name: zk
spec:
  replicas: 3
  storage:
    size: 1Gi
