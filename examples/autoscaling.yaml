# A cache that sizes itself, keeps its keys while it does, and is watched by Prometheus.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  migration:
    enabled: true
  autoscaling:
    minReplicas: 3
    maxReplicas: 9
  monitoring:
    maxPrefixes: 20
