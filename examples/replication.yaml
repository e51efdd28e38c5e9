# Three groups of a master and a slave. It needs two Kubernetes nodes, and your own image of ARCUS Enterprise.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  replicas: 3
  replication:
    nodesPerGroup: 2
  image:
    name: registry.example.com/arcus-enterprise:0.12.1-E
