metadata: {name: test, namespace: shop}
spec:
  replicas: 3
  configuration: {memlimit: 100, connections: 1000, threads: 4, sessionTimeoutSeconds: 30}
  networkPolicy: {}
