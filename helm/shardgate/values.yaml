# With urls, the shards are your ClickHouse servers, and the chart installs no nodes. An upgrade cannot change that.
clickhouse:
  # Such as http://ch1:8123. Each must lead to one server, so a Service that balances several will not do.
  urls: []
  # The native port of all those servers, or that of each. If this is empty, the gateways ask the servers.
  tcpPorts: []
  # A name in system.clusters. If it is empty, the URLs are the replicas of one shard.
  cluster: ""
  # The delivery account, which is the gateways' own. docs/clickhouse.md lists its grants.
  user: shardgate
  # Where its password is, such as { name: clickhouse, key: password }. If this is empty, it has none.
  passwordSecret: {}
  # For https URLs, a Secret with the ca.crt of the servers' certificates. If it is empty, the JVM's authorities count.
  caSecret: ""
  # Who each of the gateways' users is in ClickHouse, for all statements but inserts. Some clients need one even to insert.
  #   analyst: { user: reports, passwordSecret: { name: reports } }
  #   ann: { forward: true }    # ClickHouse has an account with her own name and password.
  # The login of a user with tables also needs trustGrants: true. docs/grants.md says why.
  logins: {}

# With clickhouse.urls, only the name counts. It then tells apart releases that share a ZooKeeper or a Kafka cluster.
cluster:
  # The name in ON CLUSTER and Distributed(...). Data folders are stamped with it, so it cannot change.
  name: my_cluster
  # Other names that statements may use for it, besides "default".
  aliases: []
  # Shards can be added, never removed. No rows move.
  shards: 3
  # Of each shard.
  replicas: 2
  # One for each shard. Empty gives all the weight 1.
  weights: []
  # Raise this whenever weights or internalReplication change. A new shard needs no raise.
  revision: 0
  internalReplication: auto

# No images are published. Build them from the Dockerfile and push them where the cluster can pull.
image:
  gateway: shardgate/gateway
  node: shardgate/node
  # Only backups need this one.
  cli: shardgate/cli
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

gateway:
  # An upgrade that lowers this first empties the queues of the gateways that go, and fails if it cannot.
  replicas: 2
  # The queue: it must hold what arrives while a shard is down.
  storage: { size: 20Gi, className: "" }
  resources:
    requests: { cpu: "1", memory: 2Gi }
    limits: { memory: 2Gi }
  # tcpPort is for ClickHouse's native protocol. With 0, neither the Service nor the network policy lets clients reach it.
  service: { type: ClusterIP, port: 8123, tcpPort: 9000, annotations: {} }
  # Spring properties, such as shardgate.limits.body: 256MB. They are visible in the pod's spec.
  properties: {}
  # Environment variables, as in a pod's spec. Use them for secrets, such as Kafka's.
  env: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

node:
  storage: { size: 100Gi, className: "" }
  resources:
    requests: { cpu: "1", memory: 2Gi }
    limits: { memory: 2Gi }
  properties: {}
  env: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []

zookeeper:
  # An outside ensemble, as host:port,host:port. If empty, the chart runs its own.
  connect: ""
  # A Secret with the ca.crt that has signed the outside ensemble's certificates. It turns TLS on.
  caSecret: ""
  # A Secret with tls.crt and tls.key, if that ensemble wants a client certificate, as ZooKeeper does by default.
  clientSecret: ""
  # Whether it does. With auto, only a single gateway in front of ClickHouse goes without, unless the release already has
  # ZooKeeper. false is refused where ZooKeeper is needed.
  enabled: auto
  image: zookeeper:3.9
  # Choose this at the first install. The chart does not reconfigure a running ensemble.
  replicas: 3
  heapMegabytes: 1024
  storage: { size: 10Gi, className: "" }
  resources:
    requests: { cpu: 250m, memory: 1536Mi }
    limits: { memory: 1536Mi }
  nodeSelector: {}
  tolerations: []

# Whether the gateways, a shard's replicas, and ZooKeeper's servers should or must be apart.
antiAffinity:
  required: false
  topologyKey: kubernetes.io/hostname

security:
  # Besides admin and prometheus, which always exist. A user without a passwordHash gets a random password, which is
  # kept in the release's Secret as NAME-password. A change restarts no pod. A user without tables has all:
  #   web: { roles: [insert, read], tables: ["web.*", shop.orders], quota: { rowsPerSecond: 100000, bytesPerSecond: 20MB } }
  users:
    producer: { roles: [insert] }
  # A Secret to use instead, where charts are rendered without a cluster. docs/deployment.md lists its keys.
  existingSecret: ""
  # A Secret with tls.crt, tls.key and ca.crt turns TLS on. docs/deployment.md lists the names that it must cover.
  tlsSecret: ""

kafka:
  bootstrapServers: ""
  # Each as in shardgate.kafka.sources, such as { topics: [events], table: analytics.events }.
  sources: []

backup:
  # With any database here, a CronJob backs each up to a volume. docs/deployment.md says how to restore one.
  databases: []
  # In UTC.
  schedule: "0 3 * * *"
  suspend: false
  # How many backups of each database are kept. A run brings the oldest up to date, and each takes the full room.
  copies: 2
  # A run that takes longer is stopped. The next one goes on from its files.
  timeoutHours: 20
  # A claim of your own, best on storage that does not fail with the nodes'. If it is empty, the chart makes one.
  existingClaim: ""
  storage: { size: 200Gi, className: "" }
  resources:
    requests: { cpu: 500m, memory: 1Gi }
    limits: { memory: 1Gi }
  nodeSelector: {}
  tolerations: []

networkPolicy:
  enabled: true
  # Who may reach the gateways. By default, every pod of the namespace.
  clients:
    - podSelector: {}
  # Who may reach gateways and nodes, to scrape them.
  scrapers:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: monitoring }

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  rules: false
  # A ConfigMap for Grafana's sidecar.
  dashboard: false
  # Added to all three, for whatever selects them.
  labels: {}
