{{/*
The first three print "true" or nothing. An upgrade with --reuse-values from an older chart has neither clickhouse nor
zookeeper.enabled, so they allow for that.
*/}}

{{- define "shardgate.hasClickHouse" -}}
{{- if (.Values.clickhouse).urls }}true{{ end -}}
{{- end }}

{{/* Whether the chart runs ZooKeeper. Once it does, fewer gateways keep it, since it holds what the others stored. */}}
{{- define "shardgate.runsZooKeeper" -}}
{{- $choice := dig "enabled" "auto" .Values.zookeeper | toString }}
{{- $exists := lookup "apps/v1" "StatefulSet" .Release.Namespace (printf "%s-zookeeper" (include "shardgate.name" .)) }}
{{- if and (not .Values.zookeeper.connect) (ne $choice "false") (or (eq $choice "true") $exists (include "shardgate.needsZooKeeper" .)) }}true{{ end -}}
{{- end }}

{{- define "shardgate.needsZooKeeper" -}}
{{- if or (not (include "shardgate.hasClickHouse" .)) (gt (int .Values.gateway.replicas) 1) }}true{{ end -}}
{{- end }}

{{/* The environment variable with a password of ClickHouse's. Takes variable and secret, which may be empty. */}}
{{- define "shardgate.clickHousePassword" -}}
{{- if .secret }}
- name: SHARDGATE_CLICKHOUSE_{{ .variable }}
  valueFrom:
    secretKeyRef: { name: {{ quote .secret.name }}, key: {{ .secret.key | default "password" | quote }} }
{{- end }}
{{- end }}

{{/* The gateways' properties that say what their shards are. */}}
{{- define "shardgate.backEndProperties" -}}
{{- $cluster := .Values.cluster }}
{{- if include "shardgate.hasClickHouse" . }}
{{- with .Values.clickhouse }}
shardgate.clickhouse.urls: {{ join "," .urls | quote }}
{{- with .tcpPorts }}
shardgate.clickhouse.tcp-ports: {{ join "," . | quote }}
{{- end }}
{{- with .cluster }}
shardgate.clickhouse.cluster: {{ quote . }}
{{- end }}
shardgate.clickhouse.user: {{ quote .user }}
{{- if .caSecret }}
shardgate.clickhouse.ssl-bundle: clickhouse
spring.ssl.bundle.pem.clickhouse.truststore.certificate: file:/etc/shardgate/clickhouse/ca.crt
{{- end }}
{{- end }}
{{- else }}
{{- $weights := $cluster.weights | default (repeat (int $cluster.shards) "1" | splitList "") }}
{{- if ne (len $weights) (int $cluster.shards) }}
{{- fail (printf "cluster.weights has %d weights for %d shards" (len $weights) (int $cluster.shards)) }}
{{- end }}
shardgate.cluster.shard-weights: {{ join "," $weights | quote }}
{{- /* Shards can only be added, so their number raises the definition's revision as it should. */}}
shardgate.cluster.revision: {{ add $cluster.shards $cluster.revision }}
shardgate.cluster.internal-replication: {{ toString $cluster.internalReplication | quote }}
{{- end }}
{{- end }}
