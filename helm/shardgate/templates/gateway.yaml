{{- $name := include "shardgate.name" . }}
{{- $service := printf "%s-gateways" $name }}
{{- $properties := include "shardgate.backEndProperties" . | fromYaml }}
{{- $_ := set $properties "shardgate.gateway.url" (printf "%s://$(POD_NAME).%s.%s.svc:8123" (include "shardgate.scheme" .) $service .Release.Namespace) }}
{{- if .Values.kafka.sources }}
{{- $_ := set $properties "spring.kafka.bootstrap-servers" (required "kafka.sources need kafka.bootstrapServers" .Values.kafka.bootstrapServers) }}
{{- end }}
{{- range $index, $source := .Values.kafka.sources }}
{{- $prefix := printf "shardgate.kafka.sources[%d]" $index }}
{{- $_ := set $properties (printf "%s.topics" $prefix) (join "," $source.topics) }}
{{- range $key, $value := omit $source "topics" "settings" }}
{{- $_ := set $properties (printf "%s.%s" $prefix (kebabcase $key)) $value }}
{{- end }}
{{- range $key, $value := $source.settings }}
{{- $_ := set $properties (printf "%s.settings[%s]" $prefix $key) $value }}
{{- end }}
{{- end }}
{{ include "shardgate.app" (dict "root" . "component" "gateway" "name" (printf "%s-gateway" $name) "service" $service
  "replicas" .Values.gateway.replicas "properties" $properties) }}
---
{{ include "shardgate.headlessService" (dict "root" . "component" "gateway" "name" $service) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "shardgate.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.gateway.service.annotations }}
spec:
  type: {{ .Values.gateway.service.type }}
  selector: {{- include "shardgate.selector" (dict "root" . "component" "gateway") | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.gateway.service.port }}, targetPort: http }
    {{- with include "shardgate.tcpPort" . }}
    - { name: tcp, port: {{ . }}, targetPort: tcp }
    {{- end }}
