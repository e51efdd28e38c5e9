{{- $image := .Values.image }}
{{- $args := .Values.extraArgs }}
{{- with .Values.allowedZookeeperServers }}
{{- $args = prepend $args (print "--allowed-zookeeper-servers=" (join "," .)) }}
{{- end }}
{{- if not .Values.metrics.enabled }}
{{- $args = prepend $args "--metrics-bind-address=0" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "arcus.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "arcus.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "arcus.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "arcus.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "arcus.name" . }}
      {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with $value }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {{- include "arcus.selector" . | nindent 12 }}
      containers:
      - name: manager
        {{- if $image.digest }}
        image: {{ print $image.repository "@" $image.digest | quote }}
        {{- else }}
        image: {{ print $image.repository ":" ($image.tag | default (print "v" .Chart.AppVersion)) | quote }}
        {{- end }}
        imagePullPolicy: {{ $image.pullPolicy }}
        command: [arcus-operator]
        {{- with $args }}
        args: {{- toYaml . | nindent 8 }}
        {{- end }}
        env:
        - name: WATCH_NAMESPACE
          value: {{ join "," .Values.watchNamespaces | quote }}
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: OPERATOR_NAME
          value: {{ include "arcus.name" . }}
        {{- range $key, $suffix := dict "memcached" "ARCUS_MEMCACHED" "zookeeper" "ZOOKEEPER" "agent" "ARCUS_AGENT" }}
        {{- with get $.Values.defaultImages $key }}
        - name: RELATED_IMAGE_{{ $suffix }}
          value: {{ quote . }}
        {{- end }}
        {{- end }}
        {{- with .Values.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        {{- with .Values.extraVolumeMounts }}
        volumeMounts: {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        - name: https-metrics
          containerPort: 8443
        - name: probes
          containerPort: 8081
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          periodSeconds: 20
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          periodSeconds: 2
          timeoutSeconds: 5
        resources: {{- toYaml .Values.resources | nindent 10 }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        terminationMessagePolicy: FallbackToLogsOnError
      {{- with .Values.extraVolumes }}
      volumes: {{- toYaml . | nindent 6 }}
      {{- end }}
      terminationGracePeriodSeconds: 10
