{{- $name := include "shardgate.name" . }}
{{- $running := lookup "apps/v1" "StatefulSet" .Release.Namespace (printf "%s-gateway" $name) | dig "spec" "replicas" 0 }}
{{- $urls := list }}
{{- range untilStep (int .Values.gateway.replicas) (int $running) 1 }}
{{- $urls = append $urls (printf "%s://%s-gateway-%d.%s-gateways.%s.svc:8123" (include "shardgate.scheme" $) $name . $name $.Release.Namespace) }}
{{- end }}
{{- if $urls }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-retire-gateways
  labels: {{- include "shardgate.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    metadata:
      labels: {{- include "shardgate.selector" (dict "root" . "component" "script") | nindent 8 }}
    spec: {{- include "shardgate.scriptPod" (dict "root" . "script" "retire-gateways.sh" "args" $urls) | nindent 6 }}
{{- end }}
