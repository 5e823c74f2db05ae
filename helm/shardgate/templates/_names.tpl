{{/* Short enough for the suffixes that StatefulSets add. */}}
{{- define "shardgate.name" -}}
{{- ternary .Release.Name (printf "%s-shardgate" .Release.Name) (contains "shardgate" .Release.Name) | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{- define "shardgate.secret" -}}
{{- .Values.security.existingSecret | default (include "shardgate.name" .) -}}
{{- end }}

{{- define "shardgate.scheme" -}}
{{- if .Values.security.tlsSecret }}https{{ else }}http{{ end -}}
{{- end }}

{{/* The labels of every pod of the release. */}}
{{- define "shardgate.release" -}}
app.kubernetes.io/name: shardgate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "shardgate.labels" -}}
{{ include "shardgate.release" . }}
app.kubernetes.io/version: {{ .Values.image.tag | default .Chart.AppVersion | trunc 63 | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes root, component and, for one shard's nodes, shard. */}}
{{- define "shardgate.selector" -}}
{{ include "shardgate.release" .root }}
app.kubernetes.io/component: {{ .component }}
{{- with .shard }}
shardgate/shard: {{ quote . }}
{{- end }}
{{- end }}

{{/* The number of pods of each StatefulSet, by its name. */}}
{{- define "shardgate.statefulSets" -}}
{{- $name := include "shardgate.name" . }}
{{- $sizes := dict (printf "%s-gateway" $name) .Values.gateway.replicas }}
{{- if not (include "shardgate.hasClickHouse" .) }}
{{- range untilStep 1 (add1 .Values.cluster.shards | int) 1 }}
{{- $_ := set $sizes (printf "%s-shard%d" $name .) $.Values.cluster.replicas }}
{{- end }}
{{- end }}
{{- if include "shardgate.runsZooKeeper" . }}
{{- $_ := set $sizes (printf "%s-zookeeper" $name) .Values.zookeeper.replicas }}
{{- end }}
{{- toJson $sizes }}
{{- end }}

{{- define "shardgate.zookeeperHosts" -}}
{{- $name := printf "%s-zookeeper" (include "shardgate.name" .) }}
{{- $hosts := list }}
{{- range until (int .Values.zookeeper.replicas) }}
{{- $hosts = append $hosts (printf "%s-%d.%s.%s.svc" $name . $name $.Release.Namespace) }}
{{- end }}
{{- toJson $hosts }}
{{- end }}

{{/* Empty if there is no ZooKeeper. */}}
{{- define "shardgate.zookeeperConnect" -}}
{{- if include "shardgate.runsZooKeeper" . }}
{{- printf "%s:2181" (include "shardgate.zookeeperHosts" . | fromJsonArray | join ":2181,") -}}
{{- else }}
{{- .Values.zookeeper.connect -}}
{{- end }}
{{- end }}

{{/* The chart's own two, whose passwords it needs, and those from the values. */}}
{{- define "shardgate.users" -}}
{{- merge (dict "admin" (dict "roles" (list "admin")) "prometheus" (dict "roles" list)) .Values.security.users | toJson -}}
{{- end }}
