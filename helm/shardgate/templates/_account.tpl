{{/* A service account with its rights in the namespace. Takes root, name, rules and annotations. */}}
{{- define "shardgate.account" -}}
apiVersion: v1
kind: ServiceAccount
{{ include "shardgate.accountMetadata" . }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "shardgate.accountMetadata" . }}
rules: {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "shardgate.accountMetadata" . }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .name }} }
subjects:
  - { kind: ServiceAccount, name: {{ .name }}, namespace: {{ quote .root.Release.Namespace }} }
{{- end }}

{{- define "shardgate.accountMetadata" -}}
metadata:
  name: {{ .name }}
  labels: {{- include "shardgate.labels" .root | nindent 4 }}
  annotations: {{ toJson .annotations }}
{{- end }}
