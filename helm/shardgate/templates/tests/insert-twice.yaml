{{- if not (include "shardgate.hasClickHouse" .) }}
{{- $name := include "shardgate.name" . }}
{{- /* One gateway, so that a failure says which to look at. */}}
{{- $url := printf "%s://%s-gateway-0.%s-gateways.%s.svc:8123" (include "shardgate.scheme" .) $name $name .Release.Namespace }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}-insert-twice
  labels: {{- include "shardgate.selector" (dict "root" . "component" "script") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec: {{- include "shardgate.scriptPod" (dict "root" . "script" "insert-twice.sh" "args" (list $url)) | nindent 2 }}
{{- end }}
