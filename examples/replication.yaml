# Three groups of a master and a slave, which keep their keys when either crashes. It needs two Kubernetes nodes.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  replicas: 3
  replication:
    nodesPerGroup: 2
