{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $outsiders := dict "gateway" (concat $policy.clients $policy.scrapers) }}
{{- if not (include "shardgate.hasClickHouse" .) }}
{{- $_ := set $outsiders "node" $policy.scrapers }}
{{- end }}
{{- if include "shardgate.runsZooKeeper" . }}
{{- $_ := set $outsiders "zookeeper" list }}
{{- end }}
{{- range $component, $peers := $outsiders }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "shardgate.name" $ }}-{{ $component }}
  labels: {{- include "shardgate.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "shardgate.selector" (dict "root" $ "component" $component) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "shardgate.release" $ | nindent 14 }}
    {{- /* An empty list would admit everyone. */}}
    {{- with $peers }}
    - from: {{ toJson . }}
      ports: [{ port: http }]
    {{- end }}
    {{- if and (eq $component "gateway") $policy.clients (include "shardgate.tcpPort" $) }}
    - from: {{ toJson $policy.clients }}
      ports: [{ port: tcp }]
    {{- end }}
{{- end }}
{{- end }}
