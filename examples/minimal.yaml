# Three cache nodes of 100 MB, and an ensemble of three that is made for them and deleted with them.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec: {}
