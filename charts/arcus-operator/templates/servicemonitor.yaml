{{- if and .Values.metrics.enabled .Values.metrics.serviceMonitor.enabled -}}
{{- $scraper := print (include "arcus.name" .) "-scraper" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $scraper }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "arcus.labels" . | nindent 4 }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $scraper }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "arcus.labels" . | nindent 4 }}
  annotations:
    kubernetes.io/service-account.name: {{ $scraper }}
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "arcus.globalName" . }}-scraper
  labels: {{- include "arcus.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "arcus.globalName" . }}-metrics-reader
subjects:
- kind: ServiceAccount
  name: {{ $scraper }}
  namespace: {{ .Release.Namespace | quote }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "arcus.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "arcus.labels" . | fromYaml) .Values.metrics.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "arcus.selector" . | nindent 6 }}
  endpoints:
  - port: https-metrics
    path: /metrics
    scheme: https
    honorLabels: true
    authorization:
      credentials: {name: {{ $scraper }}, key: token}
    tlsConfig:
      insecureSkipVerify: true
{{- end }}
