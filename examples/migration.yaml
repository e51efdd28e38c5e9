# A cache that keeps its keys when it is scaled, updated or drained. See docs/migration.md for the price.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  replicas: 3
  migration:
    enabled: true
    rateLimitKBPerSecond: 51200
