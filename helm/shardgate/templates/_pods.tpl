{{/* Takes root and user. */}}
{{- define "shardgate.podBasics" -}}
automountServiceAccountToken: false
# Spring would read the variables of a Service named shardgate as properties.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ .user }}
  runAsGroup: {{ .user }}
  fsGroup: {{ .user }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- with .root.Values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "shardgate.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end }}

{{/* Takes root and component. */}}
{{- define "shardgate.image" -}}
image: {{ printf "%s:%s" (get .root.Values.image .component) (.root.Values.image.tag | default .root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ .root.Values.image.pullPolicy }}
{{- end }}

{{/* Takes what the selector does. */}}
{{- define "shardgate.placement" -}}
{{- $own := get .root.Values .component }}
{{- $term := dict "topologyKey" .root.Values.antiAffinity.topologyKey "labelSelector" (dict "matchLabels" (include "shardgate.selector" . | fromYaml)) -}}
nodeSelector: {{ toJson $own.nodeSelector }}
tolerations: {{ toJson $own.tolerations }}
affinity:
  podAntiAffinity:
    {{- if .root.Values.antiAffinity.required }}
    requiredDuringSchedulingIgnoredDuringExecution:
      - {{ toJson $term }}
    {{- else }}
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        podAffinityTerm: {{ toJson $term }}
    {{- end }}
{{- end }}

{{/*
Pods start together, since a ZooKeeper server is ready only with a majority, and a node only with its peers' parts.
The rollout Job replaces them. The null does what clear-strategy.sh does, for tools that apply on the client's side.
*/}}
{{- define "shardgate.podManagement" -}}
podManagementPolicy: Parallel
updateStrategy: { type: OnDelete, rollingUpdate: null }
{{- end }}

{{/* Takes a component's storage. */}}
{{- define "shardgate.dataVolume" -}}
persistentVolumeClaimRetentionPolicy: { whenDeleted: Retain, whenScaled: Retain }
volumeClaimTemplates:
  - metadata:
      name: data
    spec:
      accessModes: [ReadWriteOnce]
      {{- with .className }}
      storageClassName: {{ quote . }}
      {{- end }}
      resources:
        requests:
          storage: {{ .size }}
{{- end }}

{{/* Takes name, replicas, and what the selector does. */}}
{{- define "shardgate.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .name }}
  labels: {{- include "shardgate.labels" .root | nindent 4 }}
spec:
  maxUnavailable: 1
  {{- if eq (int .replicas) 1 }}
  # By default, the only pod of a group could never be evicted while it is not ready.
  unhealthyPodEvictionPolicy: AlwaysAllow
  {{- end }}
  selector:
    matchLabels: {{- include "shardgate.selector" . | nindent 6 }}
{{- end }}

{{/*
The spec of a pod that runs a script. Takes root, script (in files/), args and perhaps account. With that it may call
Kubernetes as that service account, and without it Shardgate as the admin.
*/}}
{{- define "shardgate.scriptPod" -}}
{{ include "shardgate.podBasics" (dict "root" .root "user" 10001) }}
restartPolicy: Never
nodeSelector: {{ toJson .root.Values.gateway.nodeSelector }}
tolerations: {{ toJson .root.Values.gateway.tolerations }}
containers:
  - name: script
    {{- include "shardgate.image" (dict "root" .root "component" "gateway") | nindent 4 }}
    {{- include "shardgate.containerSecurity" . | nindent 4 }}
    command:
      - sh
      - -c
      - |
        {{- if .account }}
        {{- .root.Files.Get "files/kubernetes-api.sh" | nindent 8 }}
        {{- end }}
        {{- .root.Files.Get (printf "files/%s" .script) | nindent 8 }}
      - {{ .script }}
    args: {{ toJson .args }}
    resources:
      requests: { cpu: 10m, memory: 32Mi }
      limits: { memory: 64Mi }
{{- if .account }}
    volumeMounts:
      - { name: account, mountPath: /etc/shardgate/account, readOnly: true }
serviceAccountName: {{ .account }}
volumes:
  - name: account
    projected:
      sources:
        - serviceAccountToken: { path: token }
        - configMap: { name: kube-root-ca.crt, items: [{ key: ca.crt, path: ca.crt }] }
        - downwardAPI: { items: [{ path: namespace, fieldRef: { fieldPath: metadata.namespace } }] }
{{- else }}
    env:
      - name: ADMIN_PASSWORD
        valueFrom:
          secretKeyRef: { name: {{ include "shardgate.secret" .root }}, key: admin-password }
    {{- if .root.Values.security.tlsSecret }}
      - { name: CURL_CA_BUNDLE, value: /etc/shardgate/tls/ca.crt }
    volumeMounts:
      - { name: tls, mountPath: /etc/shardgate/tls, readOnly: true }
volumes:
  - name: tls
    secret:
      secretName: {{ .root.Values.security.tlsSecret }}
      items: [{ key: ca.crt, path: ca.crt }]
    {{- end }}
{{- end }}
{{- end }}
