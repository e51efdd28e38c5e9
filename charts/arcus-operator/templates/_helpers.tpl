{{/* The longest suffix that is added has 15 characters. */}}
{{- define "arcus.name" -}}
{{- ternary .Release.Name (printf "%s-arcus-operator" .Release.Name) (contains "arcus-operator" .Release.Name) | trunc 48 | trimSuffix "-" -}}
{{- end -}}

{{/* Releases of one name in two namespaces must not share a cluster-wide object. */}}
{{- define "arcus.globalName" -}}
{{ include "arcus.name" . }}-{{ .Release.Namespace }}
{{- end -}}

{{- define "arcus.selector" -}}
app.kubernetes.io/name: arcus-operator
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "arcus.labels" -}}
{{ include "arcus.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end -}}

{{/* A role of config/rbac. It takes top, source and name; a namespace makes it a Role, and bind gives it to the operator. */}}
{{- define "arcus.role" }}
{{- $role := get (.top.Files.Get "generated/roles.yaml" | fromYaml) .source }}
{{- $kind := ternary "Role" "ClusterRole" (hasKey . "namespace") }}
{{- $metadata := merge (pick . "name" "namespace") (dict "labels" (merge (include "arcus.labels" .top | fromYaml) ($role.labels | default dict))) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- toYaml $role.rules | nindent 0 }}
{{- if .bind }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ .name }}
subjects:
- kind: ServiceAccount
  name: {{ include "arcus.name" .top }}
  namespace: {{ .top.Release.Namespace | quote }}
{{- end }}
{{- end }}
