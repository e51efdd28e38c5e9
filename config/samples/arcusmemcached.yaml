apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  replicas: 3
  zookeeperServers:
  - zookeeper:2181
  configuration:
    memlimit: 100
