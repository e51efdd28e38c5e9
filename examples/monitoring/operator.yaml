# Has the Prometheus Operator scrape the operator itself. Change the namespace if yours is another.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: arcus-operator-scraper
  namespace: arcus-system
---
apiVersion: v1
kind: Secret
metadata:
  name: arcus-operator-scraper
  namespace: arcus-system
  annotations:
    kubernetes.io/service-account.name: arcus-operator-scraper
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: arcus-operator-scraper
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: arcus-operator-metrics-reader
subjects:
- kind: ServiceAccount
  name: arcus-operator-scraper
  namespace: arcus-system
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: arcus-operator
  namespace: arcus-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: arcus-operator
  endpoints:
  - port: https-metrics
    path: /metrics
    scheme: https
    # A series keeps the namespace of the cluster that it is about.
    honorLabels: true
    authorization:
      credentials: {name: arcus-operator-scraper, key: token}
    # The certificate is self-signed, unless --metrics-cert-dir gives another.
    tlsConfig:
      insecureSkipVerify: true
