# A cache on tainted Kubernetes nodes. Its own ensemble follows it there, with its own volumes and resources.
apiVersion: jam2in.com/v1
kind: ArcusMemcached
metadata:
  name: test
spec:
  pod:
    nodeSelector:
      pool: cache
    tolerations:
    - {key: dedicated, value: cache, effect: NoSchedule}
  zookeeper:
    storage:
      size: 2Gi
    resources:
      limits:
        memory: 768Mi
