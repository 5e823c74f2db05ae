{{/*
The StatefulSet of the gateways or of one shard, with its disruption budget.
Takes root, component, shard (for nodes), name, service, replicas and properties.
*/}}
{{- define "shardgate.app" -}}
{{- $values := .root.Values }}
{{- $own := get $values .component }}
{{- $secret := include "shardgate.secret" .root }}
{{- $clickHouse := $values.clickhouse | default dict }}
{{- $scheme := include "shardgate.scheme" .root | upper -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .name }}
  labels: {{- include "shardgate.labels" .root | nindent 4 }}
spec:
  serviceName: {{ .service }}
  replicas: {{ .replicas }}
  {{- include "shardgate.podManagement" . | nindent 2 }}
  selector:
    matchLabels: {{- include "shardgate.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "shardgate.selector" . | nindent 8 }}
      annotations: {{ toJson $own.podAnnotations }}
    spec:
      {{- include "shardgate.podBasics" (dict "root" .root "user" 10001) | nindent 6 }}
      {{- include "shardgate.placement" . | nindent 6 }}
      # 5 s to leave the Service, up to 30 s for requests, and up to 20 s for a gateway to drain.
      terminationGracePeriodSeconds: 70
      containers:
        - name: {{ .component }}
          {{- include "shardgate.image" . | nindent 10 }}
          {{- include "shardgate.containerSecurity" . | nindent 10 }}
          args:
            {{- range $name, $value := mergeOverwrite (include "shardgate.properties" .root | fromYaml) .properties $own.properties }}
            {{- /* Plain printing would write a million as 1e+06. */}}
            - {{ printf "--%s=%s" $name (kindIs "string" $value | ternary $value (toJson $value)) | quote }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: { fieldPath: metadata.name }
            {{- if $clickHouse.urls }}
            {{- include "shardgate.clickHousePassword" (dict "variable" "PASSWORD" "secret" $clickHouse.passwordSecret) | indent 12 }}
            {{- range $user, $login := $clickHouse.logins }}
            {{- include "shardgate.clickHousePassword" (dict "variable" (printf "LOGINS_%s_PASSWORD" (upper $user)) "secret" $login.passwordSecret) | indent 12 }}
            {{- end }}
            {{- end }}
            {{- if include "shardgate.zookeeperConnect" .root }}
            - name: SHARDGATE_SECURITY_CLUSTERSECRET
              valueFrom:
                secretKeyRef: { name: {{ $secret }}, key: cluster-secret }
            - name: SHARDGATE_ZOOKEEPER_PASSWORD
              valueFrom:
                secretKeyRef: { name: {{ $secret }}, key: zookeeper-password }
            {{- end }}
            {{- range $own.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: http, containerPort: 8123 }
            - { name: tcp, containerPort: 9000 }
          startupProbe:
            httpGet: { path: /actuator/health/liveness, port: http, scheme: {{ $scheme }} }
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: /actuator/health/liveness, port: http, scheme: {{ $scheme }} }
            timeoutSeconds: 10
            failureThreshold: 12
          readinessProbe:
            httpGet: { path: /actuator/health/readiness, port: http, scheme: {{ $scheme }} }
            periodSeconds: 5
            timeoutSeconds: 5
            {{- if eq .component "node" }}
            # It routes nothing, and keeps the node's peers from being evicted. So it must not lag.
            failureThreshold: 1
            {{- end }}
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources: {{ toJson $own.resources }}
          volumeMounts:
            - { name: data, mountPath: /var/lib/shardgate }
            - { name: tmp, mountPath: /tmp }
            - { name: users, mountPath: /etc/shardgate/users, readOnly: true }
            - { name: hashes, mountPath: /etc/shardgate/hashes, readOnly: true }
            {{- if $values.security.tlsSecret }}
            - { name: tls, mountPath: /etc/shardgate/tls, readOnly: true }
            {{- end }}
            {{- if $clickHouse.caSecret }}
            - { name: clickhouse, mountPath: /etc/shardgate/clickhouse, readOnly: true }
            {{- end }}
            {{- if $values.zookeeper.caSecret }}
            - { name: zookeeper-ca, mountPath: /etc/shardgate/zookeeper-ca, readOnly: true }
            {{- end }}
            {{- if $values.zookeeper.clientSecret }}
            - { name: zookeeper-client, mountPath: /etc/shardgate/zookeeper-client, readOnly: true }
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- $users := printf "%s-users" (include "shardgate.name" .root) }}
        - { name: users, configMap: { name: {{ $users }} } }
        - { name: hashes, secret: { secretName: {{ $values.security.existingSecret | default $users }} } }
        {{- with $values.security.tlsSecret }}
        - { name: tls, secret: { secretName: {{ . }} } }
        {{- end }}
        {{- with $clickHouse.caSecret }}
        - { name: clickhouse, secret: { secretName: {{ quote . }}, items: [{ key: ca.crt, path: ca.crt }] } }
        {{- end }}
        {{- with $values.zookeeper.caSecret }}
        - { name: zookeeper-ca, secret: { secretName: {{ quote . }}, items: [{ key: ca.crt, path: ca.crt }] } }
        {{- end }}
        {{- with $values.zookeeper.clientSecret }}
        - { name: zookeeper-client, secret: { secretName: {{ quote . }} } }
        {{- end }}
  {{- include "shardgate.dataVolume" $own.storage | nindent 2 }}
---
{{ include "shardgate.disruptionBudget" . }}
{{- end }}

{{/* What gateways and nodes are both given. */}}
{{- define "shardgate.properties" -}}
shardgate.tcp.port: 9000
shardgate.cluster.name: {{ quote .Values.cluster.name }}
{{- with .Values.cluster.aliases }}
shardgate.cluster.aliases: {{ join "," . | quote }}
{{- end }}
{{- with include "shardgate.zookeeperConnect" . }}
shardgate.zookeeper.connect: {{ quote . }}
{{- end }}
{{- if .Values.zookeeper.caSecret }}
shardgate.zookeeper.bundle: zookeeper
spring.ssl.bundle.pem.zookeeper.truststore.certificate: file:/etc/shardgate/zookeeper-ca/ca.crt
spring.ssl.bundle.pem.zookeeper.reload-on-update: true
{{- end }}
{{- if .Values.zookeeper.clientSecret }}
spring.ssl.bundle.pem.zookeeper.keystore.certificate: file:/etc/shardgate/zookeeper-client/tls.crt
spring.ssl.bundle.pem.zookeeper.keystore.private-key: file:/etc/shardgate/zookeeper-client/tls.key
{{- end }}
spring.config.additional-location: file:/etc/shardgate/users/users.yaml,configtree:/etc/shardgate/hashes/
{{- if .Values.security.tlsSecret }}
server.ssl.bundle: shardgate
spring.ssl.bundle.pem.shardgate.keystore.certificate: file:/etc/shardgate/tls/tls.crt
spring.ssl.bundle.pem.shardgate.keystore.private-key: file:/etc/shardgate/tls/tls.key
spring.ssl.bundle.pem.shardgate.truststore.certificate: file:/etc/shardgate/tls/ca.crt
spring.ssl.bundle.pem.shardgate.reload-on-update: true
{{- end }}
{{- end }}

{{/* Gives each pod a name, ready or not. Takes root, component and name. */}}
{{- define "shardgate.headlessService" -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ .name }}
  labels:
    {{- include "shardgate.labels" .root | nindent 4 }}
    shardgate/scrape: "true"
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "shardgate.selector" . | nindent 4 }}
  ports:
    - { name: http, port: 8123, targetPort: http }
    - { name: tcp, port: 9000, targetPort: tcp }
{{- end }}

{{/* The Service's port for the native protocol, or nothing. Values that are reused from an older chart lack it. */}}
{{- define "shardgate.tcpPort" -}}
{{- with dig "tcpPort" 9000 .Values.gateway.service }}{{ . }}{{ end -}}
{{- end }}
