{{- if include "shardgate.hasClickHouse" . }}
{{- $name := include "shardgate.name" . }}
{{- $urls := list }}
{{- range until (int .Values.gateway.replicas) }}
{{- $urls = append $urls (printf "%s://%s-gateway-%d.%s-gateways.%s.svc:8123" (include "shardgate.scheme" $) $name . $name $.Release.Namespace) }}
{{- end }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ $name }}-reach-clickhouse
  labels: {{- include "shardgate.selector" (dict "root" . "component" "script") | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec: {{- include "shardgate.scriptPod" (dict "root" . "script" "reach-clickhouse.sh" "args" $urls) | nindent 2 }}
{{- end }}
