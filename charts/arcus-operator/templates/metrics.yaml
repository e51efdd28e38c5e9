{{- if .Values.metrics.enabled -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "arcus.name" . }}-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "arcus.labels" . | nindent 4 }}
spec:
  selector: {{- include "arcus.selector" . | nindent 4 }}
  ports:
  - name: https-metrics
    port: 8443
    targetPort: https-metrics
{{- end }}
