# A small cluster with every option on that needs no operator.
cluster: { shards: 1, replicas: 2, weights: [2] }
gateway:
  properties: { shardgate.limits.body: 100000000 }
  env: [{ name: SHARDGATE_QUEUE_DRAINTIMEOUT, value: 10s }]
antiAffinity: { required: true }
security:
  tlsSecret: tls
  users:
    analyst: { roles: [read], passwordHash: $2y$10$abcdefghijklmnopqrstuuABCDEFGHIJKLMNOPQRSTUVWXYZ01234 }
kafka:
  bootstrapServers: kafka:9092
  sources:
    - topics: [views, clicks]
      table: analytics.events
      deadLetterTopic: events.dead
      epoch: 1
      settings: { input_format_skip_unknown_fields: 1 }
backup: { databases: [default] }
monitoring: { dashboard: true }
