# Three cache nodes on an ensemble that is run elsewhere, such as the one in standalone-zookeeper.yaml.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  replicas: 3
  serviceCode: test
  zookeeperServers:
  - zookeeper:2181
  configuration:
    memlimit: 100
    connections: 1000
    threads: 10
  image:
    name: jam2in/arcus-memcached:1.11.7
    pullPolicy: Always
