# A cluster on one machine, reachable from that machine alone. docs/deployment.md describes it.
#
#   docker compose up --build --wait
#   curl -u admin:shardgate localhost:8123 -d 'SELECT * FROM system.clusters'
#   clickhouse-client --user admin --password shardgate
#
# Or only a gateway, in front of ClickHouse:
#
#   docker compose up --build --wait clickhouse-gateway
#   curl -u admin:shardgate localhost:8124 -d 'SELECT version()'
name: shardgate

x-users: &users
  # The SHA-256 of "shardgate".
  SHARDGATE_SECURITY_USERS_ADMIN_PASSWORDHASH: ${SHARDGATE_ADMIN_PASSWORD_HASH:-b486d747a98c24b4f4916d57f76510f71e1c7480c38847893b1afcc5aafa717d}
  SHARDGATE_SECURITY_USERS_ADMIN_ROLES: admin
  # The SHA-256 of "prometheus". Without a role, it can only scrape.
  SHARDGATE_SECURITY_USERS_PROMETHEUS_PASSWORDHASH: 1809f7cd0c75acf34f56d8c19782b99c6b5fcd14128a3cc79aca38a4f94af3ff

x-app: &app
  environment:
    <<: *users
    SHARDGATE_ZOOKEEPER_CONNECT: zookeeper:2181
    SHARDGATE_ZOOKEEPER_PASSWORD: ${SHARDGATE_ZOOKEEPER_PASSWORD:-shardgate}
    SHARDGATE_SECURITY_CLUSTERSECRET: ${SHARDGATE_CLUSTER_SECRET:-shardgate-on-one-machine}
  depends_on:
    zookeeper: { condition: service_healthy }
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://localhost:8123/actuator/health/readiness"]
    interval: 5s
    timeout: 3s
    start_period: 3m
  restart: unless-stopped
  # Up to 30 s for requests, and 20 s for a gateway to drain.
  stop_grace_period: 60s
  mem_limit: 1g
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-node: &node
  <<: *app
  build: { context: ., target: node }

x-gateway: &gateway
  <<: *app
  build: { context: ., target: gateway }

services:
  zookeeper:
    image: zookeeper:3.9
    environment:
      ZOO_ADMINSERVER_ENABLED: "false"
      ZOO_AUTOPURGE_PURGEINTERVAL: 1
      ZK_SERVER_HEAP: 512
    volumes: ["zookeeper:/data", "zookeeper-log:/datalog"]
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/2181 && printf srvr >&3 && grep -q Mode <&3"]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  gateway:
    <<: *gateway
    command:
      - --shardgate.cluster.shard-weights=1,1,1
      # The default password is no secret, so a web page must not get here under a name of its own.
      - --shardgate.security.allowed-hosts=gateway
      - --shardgate.tcp.port=9000
    ports: ["127.0.0.1:8123:8123", "127.0.0.1:${GATEWAY_TCP_PORT:-9000}:9000"]
    volumes: ["gateway:/var/lib/shardgate"]

  s1r1:
    <<: *node
    command: --shardgate.node.shard=1 --shardgate.node.replica=s1r1 --shardgate.node.url=http://s1r1:8123
    volumes: ["s1r1:/var/lib/shardgate"]
  s1r2:
    <<: *node
    command: --shardgate.node.shard=1 --shardgate.node.replica=s1r2 --shardgate.node.url=http://s1r2:8123
    volumes: ["s1r2:/var/lib/shardgate"]
  s2r1:
    <<: *node
    command: --shardgate.node.shard=2 --shardgate.node.replica=s2r1 --shardgate.node.url=http://s2r1:8123
    volumes: ["s2r1:/var/lib/shardgate"]
  s2r2:
    <<: *node
    command: --shardgate.node.shard=2 --shardgate.node.replica=s2r2 --shardgate.node.url=http://s2r2:8123
    volumes: ["s2r2:/var/lib/shardgate"]
  s3r1:
    <<: *node
    command: --shardgate.node.shard=3 --shardgate.node.replica=s3r1 --shardgate.node.url=http://s3r1:8123
    volumes: ["s3r1:/var/lib/shardgate"]
  s3r2:
    <<: *node
    command: --shardgate.node.shard=3 --shardgate.node.replica=s3r2 --shardgate.node.url=http://s3r2:8123
    volumes: ["s3r2:/var/lib/shardgate"]

  kafka:
    profiles: [kafka]
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://localhost:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/19092"]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  # A second gateway, which reads the topic events into the table analytics.events.
  kafka-gateway:
    <<: *gateway
    profiles: [kafka]
    command:
      - --shardgate.cluster.shard-weights=1,1,1
      - --spring.kafka.bootstrap-servers=kafka:19092
      - --shardgate.kafka.sources[0].topics=events
      - --shardgate.kafka.sources[0].table=analytics.events
      - --shardgate.kafka.sources[0].dead-letter-topic=events.dead
    volumes: ["kafka-gateway:/var/lib/shardgate"]

  # It publishes no port: clients reach it through its gateway.
  clickhouse:
    profiles: [clickhouse]
    image: clickhouse/clickhouse-server:26.7
    environment:
      CLICKHOUSE_USER: admin
      CLICKHOUSE_PASSWORD: &clickhouse-admin-password ${CLICKHOUSE_ADMIN_PASSWORD:-shardgate}
      CLICKHOUSE_DEFAULT_ACCESS_MANAGEMENT: 1
      DELIVERY_PASSWORD: &delivery-password ${CLICKHOUSE_DELIVERY_PASSWORD:-delivering}
    volumes:
      - ./deploy/compose/clickhouse-users.xml:/etc/clickhouse-server/users.d/delivery.xml:ro
      - clickhouse:/var/lib/clickhouse
    ulimits: { nofile: 262144 }
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:8123/ping"]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  clickhouse-gateway:
    <<: *gateway
    profiles: [clickhouse]
    environment:
      <<: *users
      SHARDGATE_CLICKHOUSE_PASSWORD: *delivery-password
      SHARDGATE_CLICKHOUSE_LOGINS_ADMIN_PASSWORD: *clickhouse-admin-password
    depends_on:
      clickhouse: { condition: service_healthy }
    command:
      - --shardgate.clickhouse.urls=http://clickhouse:8123
      - --shardgate.clickhouse.user=shardgate
      - --shardgate.clickhouse.logins.admin.user=admin
      - --shardgate.security.allowed-hosts=clickhouse-gateway
      - --shardgate.tcp.port=9000
    ports: ["127.0.0.1:8124:8123", "127.0.0.1:${CLICKHOUSE_GATEWAY_TCP_PORT:-9001}:9000"]
    volumes: ["clickhouse-gateway:/var/lib/shardgate"]

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/compose/targets-${SHARDGATE_SCRAPE:-nodes}.yml:/etc/prometheus/targets.yml:ro
      - ./helm/shardgate/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    restart: unless-stopped

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/shardgate.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./deploy/compose/grafana-datasource.yml:/etc/grafana/provisioning/datasources/prometheus.yml:ro
      - ./helm/shardgate/files/dashboard.json:/etc/grafana/shardgate.json:ro
    restart: unless-stopped

volumes:
  zookeeper:
  zookeeper-log:
  gateway:
  s1r1:
  s1r2:
  s2r1:
  s2r2:
  s3r1:
  s3r2:
  kafka:
  kafka-gateway:
  clickhouse:
  clickhouse-gateway:
  prometheus:
