{{- /* Helm never upgrades what is in a chart's crds folder, so they are templates. */}}
{{- if .Values.crds.install }}
{{- range $file, $_ := .Files.Glob "generated/crds/*.yaml" }}
---
{{ $.Files.Get $file }}
{{- end }}
{{- range list "arcus-operator-editor" "arcus-operator-viewer" }}
{{- include "arcus.role" (dict "top" $ "source" . "name" .) }}
{{- end }}
{{- end }}
