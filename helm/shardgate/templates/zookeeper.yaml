{{- if include "shardgate.runsZooKeeper" . }}
{{- $name := printf "%s-zookeeper" (include "shardgate.name" .) }}
{{- $self := dict "root" . "component" "zookeeper" "name" $name "replicas" .Values.zookeeper.replicas }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "shardgate.labels" . | nindent 4 }}
data:
  zoo.cfg: |
    dataDir=/data
    clientPort=2181
    tickTime=2000
    initLimit=30
    syncLimit=5
    autopurge.purgeInterval=1
    admin.enableServer=false
    # A pod may start before its own name resolves.
    electionPortBindRetry=0
    {{- range $index, $host := include "shardgate.zookeeperHosts" . | fromJsonArray }}
    server.{{ add1 $index }}={{ $host }}:2888:3888
    {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "shardgate.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "shardgate.selector" $self | nindent 4 }}
  ports:
    - { name: client, port: 2181 }
    - { name: quorum, port: 2888 }
    - { name: election, port: 3888 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "shardgate.labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ .Values.zookeeper.replicas }}
  {{- include "shardgate.podManagement" . | nindent 2 }}
  selector:
    matchLabels: {{- include "shardgate.selector" $self | nindent 6 }}
  template:
    metadata:
      labels: {{- include "shardgate.selector" $self | nindent 8 }}
    spec:
      {{- include "shardgate.podBasics" (dict "root" . "user" 1000) | nindent 6 }}
      {{- include "shardgate.placement" $self | nindent 6 }}
      containers:
        - name: zookeeper
          image: {{ quote .Values.zookeeper.image }}
          {{- include "shardgate.containerSecurity" . | nindent 10 }}
          command:
            - bash
            - -c
            - expr "${HOSTNAME##*-}" + 1 >/data/myid && exec zkServer.sh start-foreground /etc/zookeeper/zoo.cfg
          env:
            - { name: ZK_SERVER_HEAP, value: {{ .Values.zookeeper.heapMegabytes | int | quote }} }
            - { name: ZOO_LOG_DIR, value: /tmp }
          ports:
            - { name: client, containerPort: 2181 }
          startupProbe:
            tcpSocket: { port: client }
            failureThreshold: 60
          livenessProbe:
            tcpSocket: { port: client }
            failureThreshold: 6
          readinessProbe:
            exec:
              command: [bash, -c, "exec 3<>/dev/tcp/127.0.0.1/2181 && printf srvr >&3 && grep -q Mode <&3"]
            timeoutSeconds: 5
          resources: {{ toJson .Values.zookeeper.resources }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /etc/zookeeper }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: config, configMap: { name: {{ $name }} } }
        - { name: tmp, emptyDir: {} }
  {{- include "shardgate.dataVolume" .Values.zookeeper.storage | nindent 2 }}
---
{{ include "shardgate.disruptionBudget" $self }}
{{- end }}
