global:
  region: north
arcus-operator:
  enabled: true
  replicas: 2
