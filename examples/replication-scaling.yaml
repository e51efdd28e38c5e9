# Groups of one that grow and shrink by themselves. They keep their keys through scaling, updates and drains, but not through a crash.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  replicas: 2
  replication:
    nodesPerGroup: 1
  migration:
    enabled: true
  autoscaling:
    minReplicas: 2
    maxReplicas: 6
