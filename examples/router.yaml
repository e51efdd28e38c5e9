# A cache that any memcached client can use, at test-arcus-router:11211. See docs/router.md.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  replicas: 3
  router: {}
