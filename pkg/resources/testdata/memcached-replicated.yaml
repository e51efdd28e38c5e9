metadata: {name: test, namespace: shop}
spec:
  replicas: 3
  configuration: {memlimit: 100, connections: 1000, threads: 4, sessionTimeoutSeconds: 30}
  replication: {nodesPerGroup: 3, syncSeconds: 60, configMap: {name: settings, key: mine}}
  networkPolicy: {}
  pod:
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: rack, labelSelector: {matchLabels: {app: noisy}}}
