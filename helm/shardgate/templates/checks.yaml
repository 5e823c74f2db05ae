{{- /* Refuses the values, and the upgrades, that would lose rows or store a retry twice. */}}
{{- $hasClickHouse := include "shardgate.hasClickHouse" . }}
{{- $clickHouse := .Values.clickhouse | default dict }}
{{- $cluster := .Values.cluster }}

{{- if $hasClickHouse }}
{{- if or $cluster.weights $cluster.aliases $cluster.revision (ne (toString $cluster.internalReplication) "auto") }}
{{- fail "With clickhouse.urls, ClickHouse's system.clusters defines the shards. Remove cluster.weights, aliases, revision and internalReplication" }}
{{- end }}
{{- if and $clickHouse.caSecret (hasPrefix "http:" (first $clickHouse.urls)) }}
{{- fail "clickhouse.caSecret is set, but clickhouse.urls start with http://. Use https://" }}
{{- end }}
{{- range $user, $_ := $clickHouse.logins }}
{{- if not (hasKey (include "shardgate.users" $ | fromJson) $user) }}
{{- fail (printf "clickhouse.logins names %s, who is not among security.users" $user) }}
{{- end }}
{{- end }}
{{- else if or $clickHouse.cluster $clickHouse.tcpPorts $clickHouse.passwordSecret $clickHouse.caSecret $clickHouse.logins }}
{{- fail "clickhouse.urls is empty, so the chart would install its own nodes. Set it, or remove the other clickhouse values" }}
{{- end }}

{{- if eq (include "shardgate.tcpPort" .) (toString .Values.gateway.service.port) }}
{{- fail "gateway.service.port is the native protocol's port too. Set gateway.service.tcpPort to another, or to 0" }}
{{- end }}

{{- if and (include "shardgate.needsZooKeeper" .) (not (include "shardgate.zookeeperConnect" .)) }}
{{- if $hasClickHouse }}
{{- fail "Several gateways need ZooKeeper, or a retry that reaches another one is stored twice. Set gateway.replicas=1 or zookeeper.connect, or remove zookeeper.enabled=false" }}
{{- end }}
{{- fail "Nodes need ZooKeeper. Set zookeeper.connect, or remove zookeeper.enabled=false" }}
{{- end }}

{{- if and .Values.zookeeper.caSecret (not .Values.zookeeper.connect) }}
{{- fail "zookeeper.caSecret is for an outside ensemble, since the chart's own has no TLS. Set zookeeper.connect to its secure ports" }}
{{- end }}
{{- if and .Values.zookeeper.clientSecret (not .Values.zookeeper.caSecret) }}
{{- fail "zookeeper.clientSecret needs zookeeper.caSecret, which turns TLS on" }}
{{- end }}

{{- with lookup "apps/v1" "StatefulSet" .Release.Namespace (printf "%s-gateway" (include "shardgate.name" .)) }}
{{- $running := (first .spec.template.spec.containers).args | join " " }}
{{- if ne (contains "--shardgate.clickhouse.urls=" $running) (not (empty $hasClickHouse)) }}
{{- fail "An upgrade cannot change between nodes and ClickHouse, since the gateways' queues hold rows for the shards that they have. Install another release" }}
{{- end }}
{{- if and (gt (int $.Values.gateway.replicas) 1) (not (contains "--shardgate.zookeeper.connect=" $running)) }}
{{- fail "The running gateway has no ZooKeeper, so a new one would not know its inserts. First upgrade with zookeeper.enabled=true or zookeeper.connect, and raise gateway.replicas once producers no longer retry inserts from before that" }}
{{- end }}
{{- end }}
