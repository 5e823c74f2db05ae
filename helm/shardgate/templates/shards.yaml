{{- if not (include "shardgate.hasClickHouse" .) }}
{{- $name := include "shardgate.name" . }}
{{- $service := printf "%s-nodes" $name }}
{{- if lookup "apps/v1" "StatefulSet" .Release.Namespace (printf "%s-shard%d" $name (add1 .Values.cluster.shards)) }}
{{- fail "cluster.shards is lower than before, and a shard cannot be removed. To send it no more rows, give it the weight 0" }}
{{- end }}
{{ include "shardgate.headlessService" (dict "root" . "component" "node" "name" $service) }}
{{- range $shard := untilStep 1 (add1 .Values.cluster.shards | int) 1 }}
{{- $set := printf "%s-shard%d" $name $shard }}
{{- if gt (lookup "apps/v1" "StatefulSet" $.Release.Namespace $set | dig "spec" "replicas" 0 | int) (int $.Values.cluster.replicas) }}
{{- /* Kubernetes removes the highest numbers at once, and asks no disruption budget. */}}
{{- range until (int $.Values.cluster.replicas) }}
{{- $pod := printf "%s-%d" $set . }}
{{- $isReady := false }}
{{- range lookup "v1" "Pod" $.Release.Namespace $pod | dig "status" "conditions" list }}
{{- $isReady = or $isReady (and (eq .type "Ready") (eq .status "True")) }}
{{- end }}
{{- if not $isReady }}
{{- fail (printf "cluster.replicas is lower than before, and %s is not ready: a replica that would go may hold the only copy of some rows. Wait until it is ready" $pod) }}
{{- end }}
{{- end }}
{{- end }}
{{- $properties := dict
  "shardgate.node.shard" $shard
  "shardgate.node.replica" "$(POD_NAME)"
  "shardgate.node.url" (printf "%s://$(POD_NAME).%s.%s.svc:8123" (include "shardgate.scheme" $) $service $.Release.Namespace) }}
---
{{ include "shardgate.app" (dict "root" $ "component" "node" "shard" $shard "name" $set
  "service" $service "replicas" $.Values.cluster.replicas "properties" $properties) }}
{{- end }}
{{- end }}
