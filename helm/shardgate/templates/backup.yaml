{{- $backup := .Values.backup | default dict }}
{{- if $backup.databases }}
{{- if include "shardgate.hasClickHouse" . }}
{{- fail "With clickhouse.urls there are no nodes to back up. Remove backup.databases, and use ClickHouse's own BACKUP" }}
{{- end }}
{{- $name := include "shardgate.name" . }}
{{- $root := "/var/lib/shardgate" }}
{{- if not $backup.existingClaim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}-backup
  labels: {{- include "shardgate.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $backup.storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ $backup.storage.size }}
{{- end }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ $name }}-backup
  labels: {{- include "shardgate.labels" . | nindent 4 }}
spec:
  schedule: {{ quote $backup.schedule }}
  timeZone: Etc/UTC
  suspend: {{ $backup.suspend }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # The command retries by itself. Another pod would also replace a second copy of each database that had succeeded.
      backoffLimit: 0
      activeDeadlineSeconds: {{ mul $backup.timeoutHours 3600 }}
      template:
        metadata:
          labels: {{- include "shardgate.selector" (dict "root" . "component" "backup") | nindent 12 }}
        spec:
          {{- include "shardgate.podBasics" (dict "root" . "user" 10001) | nindent 10 }}
          restartPolicy: Never
          nodeSelector: {{ toJson $backup.nodeSelector }}
          tolerations: {{ toJson $backup.tolerations }}
          containers:
            - name: backup
              {{- include "shardgate.image" (dict "root" . "component" "cli") | nindent 14 }}
              {{- include "shardgate.containerSecurity" . | nindent 14 }}
              command:
                - sh
                - -c
                - |
                  {{- .Files.Get "files/backup.sh" | nindent 18 }}
                - backup.sh
              args: {{ concat (list $root (toString $backup.copies)) $backup.databases | toJson }}
              env:
                # The Service leads to a gateway that is up, whichever one is down.
                - name: SHARDGATE_URL
                  value: {{ printf "%s://%s.%s.svc:%v" (include "shardgate.scheme" .) $name .Release.Namespace .Values.gateway.service.port }}
                - { name: SHARDGATE_USER, value: admin }
                - name: SHARDGATE_PASSWORD
                  valueFrom:
                    secretKeyRef: { name: {{ include "shardgate.secret" . }}, key: admin-password }
                {{- if .Values.security.tlsSecret }}
                - { name: SHARDGATE_CA_CERTIFICATE, value: /etc/shardgate/tls/ca.crt }
                {{- end }}
              resources: {{ toJson $backup.resources }}
              volumeMounts:
                - { name: backups, mountPath: {{ $root }} }
                - { name: tmp, mountPath: /tmp }
                {{- if .Values.security.tlsSecret }}
                - { name: tls, mountPath: /etc/shardgate/tls, readOnly: true }
                {{- end }}
          volumes:
            - name: backups
              persistentVolumeClaim: { claimName: {{ $backup.existingClaim | default (printf "%s-backup" $name) | quote }} }
            - { name: tmp, emptyDir: {} }
            {{- with .Values.security.tlsSecret }}
            - name: tls
              secret:
                secretName: {{ . }}
                items: [{ key: ca.crt, path: ca.crt }]
            {{- end }}
{{- end }}
