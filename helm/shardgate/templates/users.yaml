{{- /* The pods read this while they run. Each hash is a key of the mounted Secret, and so stays out of the ConfigMap. */}}
{{- $users := dict }}
{{- range $name, $user := include "shardgate.users" . | fromJson }}
{{- $_ := set $users $name (set $user "passwordHash" (printf "${%s-password-hash}" $name)) }}
{{- end }}
{{- $properties := dict "shardgate.security.users" $users }}
{{- range $name, $login := (.Values.clickhouse).logins }}
{{- $_ := set $properties (printf "shardgate.clickhouse.logins.%s" $name) (omit $login "passwordSecret") }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "shardgate.name" . }}-users
  labels: {{- include "shardgate.labels" . | nindent 4 }}
data:
  users.yaml: {{ toPrettyJson $properties | quote }}
