# docs/runbook.md has an entry under each alert's name.
# increase() misses what a counter had reached by its first scrape. So an alert on a single event also fires for any
# count in a process that has just started, or in a series that has just appeared.
groups:
  - name: shardgate
    rules:
      - alert: ShardgateProcessDown
        expr: up{job="shardgate"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: ShardgateNotReady
        expr: shardgate_healthy{component="inserts"} == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot take inserts."

      - alert: ShardgateZooKeeperUnreachable
        expr: shardgate_healthy{component="zooKeeper"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is out of touch with ZooKeeper."

      - alert: ShardgateClickHouseUnreachable
        expr: shardgate_healthy{component="clickHouse"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot reach a ClickHouse server, or cannot read its tables."

      - alert: ShardgateCatalogDamaged
        expr: shardgate_healthy{component="catalog"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The catalog of {{ $labels.instance }} was damaged, or cannot be written."

      - alert: ShardgateClockWrong
        expr: shardgate_healthy{component="clock"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The clock of {{ $labels.instance }} or of ZooKeeper is wrong."

      - alert: ShardgateInsertsFailing
        expr: |
          sum without (mode, outcome) (rate(shardgate_inserts_seconds_count{outcome=~"unavailable|unknown"}[5m]))
            / sum without (mode, outcome) (rate(shardgate_inserts_seconds_count[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} asks producers to retry {{ $value | humanizePercentage }} of inserts."

      - alert: ShardgateQueueStuck
        # Pieces that are parked or in doubt count as waiting, and have alerts of their own.
        expr: |
          shardgate_queue_oldest_age_seconds > 300
            unless ((shardgate_queue_parked > 0 or shardgate_queue_in_doubt > 0) and shardgate_queue_errors == 0)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Rows of {{ $labels.table }} for shard {{ $labels.shard }} wait at {{ $labels.instance }}."

      - alert: ShardgatePiecesParked
        expr: shardgate_queue_parked > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Shard {{ $labels.shard }} refuses rows of {{ $labels.table }} from {{ $labels.instance }}."

      - alert: ShardgateBatchUnsettled
        # This comes early, since a batch is in doubt once ClickHouse's dedup window has moved past it.
        expr: shardgate_unsettled_age_seconds > 120
        labels: { severity: warning }
        annotations:
          summary: "For {{ $value | humanizeDuration }}, {{ $labels.instance }} has not known whether ClickHouse stored a batch."

      - alert: ShardgateRowsInDoubt
        expr: shardgate_queue_in_doubt > 0
        labels: { severity: critical }
        annotations:
          summary: "Shard {{ $labels.shard }} may lack rows of {{ $labels.table }}, which {{ $labels.instance }} holds until you decide."

      - alert: ShardgateQueueDamaged
        expr: shardgate_queue_broken > 0
        labels: { severity: critical }
        annotations:
          summary: "Acknowledged rows of {{ $labels.table }} were damaged on the disk of {{ $labels.instance }}."

      - alert: ShardgateDiskFilling
        expr: disk_free_bytes{job="shardgate"} / disk_total_bytes < 0.15
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The disk of {{ $labels.instance }} has {{ $value | humanizePercentage }} free."

      - alert: ShardgateReplicaReadOnly
        expr: max without (table) (shardgate_replication_readonly) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.replica }} cannot commit to Replicated tables."

      - alert: ShardgateReplicaBehind
        expr: shardgate_replication_delay_seconds > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.replica }} lacks parts of {{ $labels.table }}."

      - alert: ShardgateTooManyParts
        expr: shardgate_parts_fullest_partition > 500
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "A partition of {{ $labels.table }} has {{ $value }} parts at {{ $labels.replica }}."

      - alert: ShardgateMutationFailing
        expr: shardgate_mutations_failing == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "A mutation of {{ $labels.table }} keeps failing at {{ $labels.replica }}."

      - alert: ShardgateTtlPaused
        expr: shardgate_ttl_paused == 1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The TTL of {{ $labels.table }} is not applied at {{ $labels.replica }}."

      - alert: ShardgateDedupHorizonShort
        expr: shardgate_dedup_horizon_seconds < 60 and shardgate_dedup_window_ratio >= 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "A retry into {{ $labels.table }} is stored again if it comes after {{ $value }} s."

      - alert: ShardgateBlockIdsMissed
        # A node has a component of this name too, which means something else.
        expr: shardgate_healthy{component="deduplication"} == 0 and on (job, instance) shardgate_healthy{component="clickHouse"}
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} lacks other gateways' block IDs, and may store a retry again."

      - alert: ShardgateTokenConflicts
        expr: |
          increase(shardgate_node_pieces_total{outcome="conflict"}[15m]) > 0
            or (shardgate_node_pieces_total{outcome="conflict"} > 0 and on (job, instance) process_uptime_seconds < 900)
            or (shardgate_node_pieces_total{outcome="conflict"} > 0 unless shardgate_node_pieces_total offset 15m)
            or increase(shardgate_delivered_rows_total{outcome="conflict"}[15m]) > 0
            or (shardgate_delivered_rows_total{outcome="conflict"} > 0 and on (job, instance) process_uptime_seconds < 900)
            or (shardgate_delivered_rows_total{outcome="conflict"} > 0 unless shardgate_delivered_rows_total offset 15m)
        labels: { severity: warning }
        annotations:
          summary: "{{ or $labels.replica $labels.instance }} dropped rows that came under a token which was used for other rows."

      - alert: ShardgateKafkaPaused
        expr: shardgate_kafka_paused > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has stopped reading from {{ $labels.topic }}."

      - alert: ShardgateKafkaLagGrowing
        expr: shardgate_kafka_lag > 100000 and deriv(shardgate_kafka_lag[10m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is falling behind {{ $labels.topic }}."

      - alert: ShardgateKafkaRecordsPassedOver
        expr: |
          increase(shardgate_kafka_dead_letters_total[15m]) + increase(shardgate_kafka_lost_offsets_total[15m]) > 0
            or (shardgate_kafka_dead_letters_total + shardgate_kafka_lost_offsets_total > 0
              and on (job, instance) process_uptime_seconds < 900)
            or (shardgate_kafka_dead_letters_total + shardgate_kafka_lost_offsets_total > 0
              unless shardgate_kafka_lost_offsets_total offset 15m)
        labels: { severity: warning }
        annotations:
          summary: "Records of {{ $labels.topic }} were unreadable or had expired, and are not in {{ $labels.table }}."
