# As kube-prometheus-stack does, it takes the monitors and rules of all namespaces that have its label.
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main}
spec:
  image: $IMAGE
  # That of hack/install. The program itself does not know it.
  version: v2.34.0
  serviceAccountName: default
  scrapeInterval: 5s
  evaluationInterval: 5s
  terminationGracePeriodSeconds: 1
  securityContext: {runAsNonRoot: true, runAsUser: 65534, fsGroup: 65534, seccompProfile: {type: RuntimeDefault}}
  serviceMonitorNamespaceSelector: {}
  serviceMonitorSelector: {matchLabels: {release: $RELEASE}}
  ruleNamespaceSelector: {}
  ruleSelector: {matchLabels: {release: $RELEASE}}
