metadata: {name: zk, namespace: shop}
spec:
  replicas: 3
  storage: {size: 1Gi, onDelete: Retain}
  configuration:
    tickTimeMillis: 2000
    initLimit: 10
    syncLimit: 5
    maxSessionTimeoutSeconds: 2000
    purgeIntervalHours: 1
    snapshotsToKeep: 3
    properties: {quorumListenOnAllIPs: "true", cnxTimeout: $(HOME)}
  backup: {schedule: "@daily", timeZone: Asia/Seoul, claimName: backups, keep: 7}
  restore:
    s3: {endpoint: s3.example, bucket: backups, prefix: $(HOME), credentialsSecretName: keys, ca: {configMapName: ca}}
  networkPolicy: {}
