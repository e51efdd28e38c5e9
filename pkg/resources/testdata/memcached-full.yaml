metadata: {name: test, namespace: shop}
spec:
  replicas: 3
  serviceCode: $(HOME)
  configuration:
    memlimit: 1024
    connections: 5000
    threads: 8
    sessionTimeoutSeconds: 15
    maxItemSizeKB: 2048
    stickyLimit: 10
    extraArgs: [-v, -e, "max_list_size=$(HOME)"]
  image: {name: "mirror/arcus:1", pullPolicy: Always, pullSecrets: [{name: mirror}]}
  resources:
    limits: {cpu: "2"}
  pod:
    labels: {team: shop}
    annotations: {note: hello}
    env: [{name: ARCUS_MAX_SET_SIZE, value: "60000"}]
    nodeSelector: {pool: cache}
    tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 600}]
    topologySpreadConstraints: [{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}]
    priorityClassName: high
    serviceAccountName: cache
    securityContext: {runAsUser: 4242}
  networkPolicy:
    from: [{namespaceSelector: {matchLabels: {team: shop}}}]
