{{- $name := printf "%s-clear-strategy" (include "shardgate.name" .) }}
{{- $sets := list }}
{{- range $set, $_ := include "shardgate.statefulSets" . | fromJson }}
{{- if lookup "apps/v1" "StatefulSet" $.Release.Namespace $set | dig "spec" "updateStrategy" "rollingUpdate" nil }}
{{- $sets = append $sets $set }}
{{- end }}
{{- end }}
{{- if $sets }}
{{- $hook := dict "helm.sh/hook" "pre-upgrade,pre-rollback" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
{{- $rule := dict "apiGroups" (list "apps") "resources" (list "statefulsets") "verbs" (list "patch") "resourceNames" $sets }}
{{ include "shardgate.account" (dict "root" . "name" $name "rules" (list $rule) "annotations" (merge (dict "helm.sh/hook-weight" "-1") $hook)) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  labels: {{- include "shardgate.labels" . | nindent 4 }}
  annotations: {{ toJson $hook }}
spec:
  template:
    metadata:
      labels: {{- include "shardgate.selector" (dict "root" . "component" "script") | nindent 8 }}
    spec:
      {{- include "shardgate.scriptPod" (dict "root" . "script" "clear-strategy.sh" "args" $sets "account" $name) | nindent 6 }}
{{- end }}
