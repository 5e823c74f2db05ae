{{- if not .Values.security.existingSecret }}
{{- $name := include "shardgate.name" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "shardgate.labels" . | nindent 4 }}
  annotations:
    # The volumes outlive the release, and ZooKeeper's data opens only to this password.
    helm.sh/resource-policy: keep
data:
  prometheus-username: {{ b64enc "prometheus" }}
  {{- range list "cluster-secret" "zookeeper-password" }}
  {{ . }}: {{ get $kept . | default (randAlphaNum 32 | b64enc) | quote }}
  {{- end }}
  {{- $hashes := dict }}
  {{- range $user, $given := include "shardgate.users" . | fromJson }}
  {{- $hash := $given.passwordHash }}
  {{- if not $hash }}
  {{- $password := get $kept (printf "%s-password" $user) | b64dec | default (randAlphaNum 32) }}
  {{- $hash = sha256sum $password }}
  {{ $user }}-password: {{ b64enc $password | quote }}
  {{- end }}
  {{- $_ := set $hashes (printf "%s-password-hash" $user) (b64enc $hash) }}
  {{ $user }}-password-hash: {{ b64enc $hash | quote }}
  {{- end }}
---
# Gateways and nodes mount this one, so that they get the users' hashes and not their passwords.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-users
  labels: {{- include "shardgate.labels" . | nindent 4 }}
data: {{ toJson $hashes }}
{{- end }}
