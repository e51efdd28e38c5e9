# What the upgrade test runs under a released operator. It has to be valid for every release.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: jam2in.com/v1
kind: ArcusZookeeper
metadata:
  name: zk
spec:
  replicas: 3
---
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  replicas: 2
  zookeeperRef: {name: zk}
  # With the default, each node that leaves would first wait 30 s for ARCUS's own scrub.
  configuration: {sessionTimeoutSeconds: 2000}
  migration: {enabled: true}
  autoscaling: {minReplicas: 2, maxReplicas: 4}
---
# Defaults, so that a changed one shows. Its own ensemble must not restart to inherit the toleration.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: plain
spec:
  pod:
    tolerations: [{key: dedicated, operator: Exists}]
