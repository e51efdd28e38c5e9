{{- $name := include "arcus.name" . }}
{{- $global := include "arcus.globalName" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "arcus.labels" . | nindent 4 }}
{{- include "arcus.role" (dict "top" . "source" "arcus-operator-own-namespace" "name" (print $name "-own-namespace") "namespace" .Release.Namespace "bind" true) }}
{{- range .Values.watchNamespaces }}
{{- include "arcus.role" (dict "top" $ "source" "arcus-operator" "name" $global "namespace" . "bind" true) }}
{{- else }}
{{- include "arcus.role" (dict "top" $ "source" "arcus-operator" "name" $global "bind" true) }}
{{- end }}
{{- if .Values.metrics.enabled }}
{{- include "arcus.role" (dict "top" . "source" "arcus-operator-metrics-auth" "name" (print $global "-metrics-auth") "bind" true) }}
{{- include "arcus.role" (dict "top" . "source" "arcus-operator-metrics-reader" "name" (print $global "-metrics-reader")) }}
{{- end }}
