# As a subchart, this one accepts "global" and "enabled", and reads neither. For "enabled: false" to leave the operator
# out, give the dependency "condition: arcus-operator.enabled" in the parent's Chart.yaml.

# The operator's image. Pods of caches and ensembles copy their agent from it.
image:
  repository: ghcr.io/arcus-operator/arcus-operator
  # The default is the chart's version, with a "v" in front.
  tag: ""
  # Such as sha256:abc... It wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Such as [{name: my-secret}], for the operator's pods. Clusters name theirs in spec.image.pullSecrets.
imagePullSecrets: []

# What new clusters run. Empty means the operator's own default.
defaultImages:
  memcached: ""
  zookeeper: ""
  agent: ""

# The operator watches these namespaces, and gets rights only there. Empty means all.
watchNamespaces: []
# Patterns of host[:port] that spec.zookeeperServers may name. Empty allows all.
allowedZookeeperServers: []
# More flags, such as --zap-log-level=debug.
extraArgs: []
# More variables, volumes and mounts for the operator's container, written as in a pod. For a certificate of your own:
#   extraArgs: [--metrics-cert-dir=/certs]
#   extraVolumes: [{name: certs, secret: {secretName: metrics-tls}}]
#   extraVolumeMounts: [{name: certs, mountPath: /certs, readOnly: true}]
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

crds:
  # Installs and upgrades the CRDs, and the rights to them of the built-in admin, edit and view roles.
  # The CRDs stay when the release is uninstalled. Of several releases in a cluster, only one may have this.
  install: true

metrics:
  # Checking who asks for them takes a ClusterRole.
  enabled: true
  # Has the Prometheus Operator scrape the operator. Some alerts and the dashboard need that.
  serviceMonitor:
    enabled: false
    labels: {}

replicas: 3
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 512Mi}
podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
