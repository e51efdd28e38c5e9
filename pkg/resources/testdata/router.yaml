metadata: {name: test, namespace: shop}
spec:
  replicas: 3
  serviceCode: $(code)
  configuration: {memlimit: 100, connections: 1000, threads: 4, sessionTimeoutSeconds: 30}
  image: {pullSecrets: [{name: mirror}]}
  networkPolicy: {}
  monitoring: {intervalSeconds: 15}
  router:
    tls: {secretName: own, clientCertificates: Required}
    limits: {idleSeconds: 0}
    pod: {env: [{name: TZ, value: UTC}]}
    service:
      type: LoadBalancer
      annotations: {cloud.test/internal: "true"}
      loadBalancerSourceRanges: [203.0.113.0/24]
      externalTrafficPolicy: Local
