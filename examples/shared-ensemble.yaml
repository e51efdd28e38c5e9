# One ensemble with nightly backups, and two caches on it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: zookeeper-backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: jam2in.com/v1
kind: ArcusZookeeper
metadata:
  name: shared
spec:
  replicas: 3
  backup:
    schedule: "0 3 * * *"
    claimName: zookeeper-backups
---
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: sessions
spec:
  zookeeperRef: {name: shared}
  networkPolicy: {}
---
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: pages
spec:
  replicas: 2
  zookeeperRef: {name: shared}
  configuration:
    memlimit: 1024
