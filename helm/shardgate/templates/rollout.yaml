{{- $name := printf "%s-rollout" (include "shardgate.name" .) }}
{{- $sets := list }}
{{- $pods := list }}
{{- range $set, $size := include "shardgate.statefulSets" . | fromJson }}
{{- $sets = append $sets $set }}
{{- range until (int $size) }}
{{- $pods = append $pods (printf "%s-%d" $set .) }}
{{- end }}
{{- end }}
{{- $rules := list
  (dict "apiGroups" (list "apps") "resources" (list "statefulsets") "verbs" (list "get") "resourceNames" $sets)
  (dict "apiGroups" (list "") "resources" (list "pods") "verbs" (list "get" "delete") "resourceNames" $pods)
  (dict "apiGroups" (list "") "resources" (list "pods/eviction") "verbs" (list "create") "resourceNames" $pods) }}
{{- $pod := include "shardgate.scriptPod" (dict "root" . "script" "roll-out.sh" "args" $sets "account" $name) }}
{{- /* A Job runs once and cannot change, so whatever changes it or a StatefulSet gives it a new name. */}}
{{- $inputs := list .Release.Revision $pod }}
{{- range list "gateway" "shards" "zookeeper" }}
{{- $inputs = append $inputs (include (printf "%s/%s.yaml" $.Template.BasePath .) $) }}
{{- end }}
{{ include "shardgate.account" (dict "root" . "name" $name "rules" $rules "annotations" dict) }}
---
# It is no hook, since Helm may start those only once the pods are ready, and an upgrade may be what makes them so.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}-{{ toJson $inputs | sha256sum | trunc 8 }}
  labels:
    {{- include "shardgate.labels" . | nindent 4 }}
    app.kubernetes.io/component: rollout
spec:
  # A drain may take its pod, and a new one goes on where that stopped.
  backoffLimit: 1000
  template:
    metadata:
      labels: {{- include "shardgate.selector" (dict "root" . "component" "rollout") | nindent 8 }}
    spec: {{- nindent 6 $pod }}
