# One gateway in front of ClickHouse.
clickhouse:
  urls: ["http://clickhouse:8123"]
  tcpPorts: [9000]
  passwordSecret: { name: clickhouse }
  logins:
    admin: { user: root, passwordSecret: { name: clickhouse, key: root } }
    producer: { forward: true }
gateway: { replicas: 1 }
