# Each test has series that must fire its alert, and series that come close and must not.
rule_files: [../../helm/shardgate/files/alerts.yaml]

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="shardgate", instance="a"}', values: 0x20 }
      - { series: 'up{job="shardgate", instance="restarted"}', values: 1x6 0x3 1x9 }
      - { series: 'up{job="other", instance="b"}', values: 0x20 }
    alert_rule_test:
      - alertname: ShardgateProcessDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, job: shardgate, instance: a }
            exp_annotations: { summary: "a does not answer." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_healthy{component="inserts", instance="a"}', values: 0x20 }
      - { series: 'shardgate_healthy{component="queues", instance="b"}', values: 0x20 }
    alert_rule_test:
      - alertname: ShardgateNotReady
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, component: inserts, instance: a }
            exp_annotations: { summary: "a cannot take inserts." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_healthy{component="zooKeeper", instance="a"}', values: 0x20 }
      - { series: 'shardgate_healthy{component="zooKeeper", instance="b"}', values: 1x9 0 }
    alert_rule_test:
      - alertname: ShardgateZooKeeperUnreachable
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, component: zooKeeper, instance: a }
            exp_annotations: { summary: "a is out of touch with ZooKeeper." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_healthy{component="clickHouse", instance="a"}', values: 0x20 }
      - { series: 'shardgate_healthy{component="clickHouse", instance="b"}', values: 1x9 0 }
    alert_rule_test:
      - alertname: ShardgateClickHouseUnreachable
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, component: clickHouse, instance: a }
            exp_annotations: { summary: "a cannot reach a ClickHouse server, or cannot read its tables." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_healthy{instance="a", component="catalog"}', values: 0x10 }
      - { series: 'shardgate_healthy{instance="a", component="clock"}', values: 1x10 }
      - { series: 'shardgate_healthy{instance="b", component="catalog"}', values: 1x10 }
      - { series: 'shardgate_healthy{instance="b", component="clock"}', values: 0x10 }
    alert_rule_test:
      - alertname: ShardgateCatalogDamaged
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, component: catalog }
            exp_annotations: { summary: "The catalog of a was damaged, or cannot be written." }
      - alertname: ShardgateClockWrong
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, instance: b, component: clock }
            exp_annotations: { summary: "The clock of b or of ZooKeeper is wrong." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_inserts_seconds_count{instance="a", mode="background", outcome="queued"}', values: 0+90x20 }
      - { series: 'shardgate_inserts_seconds_count{instance="a", mode="foreground", outcome="unavailable"}', values: 0+10x20 }
      - { series: 'shardgate_inserts_seconds_count{instance="bad-input", mode="background", outcome="refused"}', values: 0+90x20 }
      - { series: 'shardgate_inserts_seconds_count{instance="bad-input", mode="background", outcome="unavailable"}', values: 0+1x20 }
    alert_rule_test:
      - alertname: ShardgateInsertsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: "a asks producers to retry 10% of inserts." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_queue_oldest_age_seconds{instance="a", table="t", shard="1"}', values: 0+60x20 }
      - { series: 'shardgate_queue_errors{instance="a", table="t", shard="1"}', values: 9x20 }
      - { series: 'shardgate_queue_parked{instance="a", table="t", shard="1"}', values: 0x20 }
      - { series: 'shardgate_queue_oldest_age_seconds{instance="a", table="t", shard="2"}', values: 0+60x20 }
      - { series: 'shardgate_queue_errors{instance="a", table="t", shard="2"}', values: 0x20 }
      - { series: 'shardgate_queue_parked{instance="a", table="t", shard="2"}', values: 1x20 }
      - { series: 'shardgate_queue_oldest_age_seconds{instance="a", table="t", shard="3"}', values: 1x20 }
      - { series: 'shardgate_queue_errors{instance="a", table="t", shard="3"}', values: 9x20 }
      - { series: 'shardgate_queue_parked{instance="a", table="t", shard="3"}', values: 0x20 }
      - { series: 'shardgate_queue_oldest_age_seconds{instance="a", table="t", shard="4"}', values: 0+60x20 }
      - { series: 'shardgate_queue_errors{instance="a", table="t", shard="4"}', values: 0x20 }
      - { series: 'shardgate_queue_in_doubt{instance="a", table="t", shard="4"}', values: 1x20 }
    alert_rule_test:
      - alertname: ShardgateQueueStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, table: t, shard: 1 }
            exp_annotations: { summary: "Rows of t for shard 1 wait at a." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_queue_parked{instance="a", table="t", shard="1"}', values: 1x20 }
      - { series: 'shardgate_queue_parked{instance="a", table="t", shard="2"}', values: 0x8 1x2 }
    alert_rule_test:
      - alertname: ShardgatePiecesParked
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, table: t, shard: 1 }
            exp_annotations: { summary: "Shard 1 refuses rows of t from a." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_unsettled_age_seconds{instance="a"}', values: 0+60x3 }
      - { series: 'shardgate_unsettled_age_seconds{instance="b"}', values: 0 60 120 1 }
      - { series: 'shardgate_queue_in_doubt{instance="a", table="t", shard="1"}', values: 0x2 1 }
      - { series: 'shardgate_queue_in_doubt{instance="a", table="t", shard="2"}', values: 1x2 0 }
    alert_rule_test:
      - alertname: ShardgateBatchUnsettled
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "For 3m 0s, a has not known whether ClickHouse stored a batch." }
      - alertname: ShardgateRowsInDoubt
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, table: t, shard: 1 }
            exp_annotations: { summary: "Shard 1 may lack rows of t, which a holds until you decide." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_queue_broken{instance="a", table="t"}', values: 0 1 }
      - { series: 'shardgate_queue_broken{instance="b", table="t"}', values: 0 0 }
    alert_rule_test:
      - alertname: ShardgateQueueDamaged
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, table: t }
            exp_annotations: { summary: "Acknowledged rows of t were damaged on the disk of a." }

  - interval: 1m
    input_series:
      - { series: 'disk_free_bytes{job="shardgate", instance="a"}', values: 10x20 }
      - { series: 'disk_total_bytes{job="shardgate", instance="a"}', values: 100x20 }
      - { series: 'disk_free_bytes{job="shardgate", instance="b"}', values: 20x20 }
      - { series: 'disk_total_bytes{job="shardgate", instance="b"}', values: 100x20 }
    alert_rule_test:
      - alertname: ShardgateDiskFilling
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, job: shardgate, instance: a }
            exp_annotations: { summary: "The disk of a has 10% free." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_replication_readonly{replica="a", table="t"}', values: 1x20 }
      - { series: 'shardgate_replication_readonly{replica="a", table="u"}', values: 1x20 }
      - { series: 'shardgate_replication_readonly{replica="b", table="t"}', values: 0x20 }
    alert_rule_test:
      - alertname: ShardgateReplicaReadOnly
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, replica: a }
            exp_annotations: { summary: "a cannot commit to Replicated tables." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_replication_delay_seconds{replica="a", table="t"}', values: 0+60x20 }
      - { series: 'shardgate_replication_delay_seconds{replica="b", table="t"}', values: 5x20 }
    alert_rule_test:
      - alertname: ShardgateReplicaBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, replica: a, table: t }
            exp_annotations: { summary: "a lacks parts of t." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_parts_fullest_partition{replica="a", table="t"}', values: 800x20 }
      - { series: 'shardgate_parts_fullest_partition{replica="b", table="t"}', values: 40x20 }
    alert_rule_test:
      - alertname: ShardgateTooManyParts
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, replica: a, table: t }
            exp_annotations: { summary: "A partition of t has 800 parts at a." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_mutations_failing{replica="a", table="t"}', values: 1x20 }
      - { series: 'shardgate_mutations_failing{replica="b", table="t"}', values: 0x20 }
    alert_rule_test:
      - alertname: ShardgateMutationFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, replica: a, table: t }
            exp_annotations: { summary: "A mutation of t keeps failing at a." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_ttl_paused{replica="a", table="t"}', values: 1x40 }
      - { series: 'shardgate_ttl_paused{replica="b", table="t"}', values: _x30 1x10 }
    alert_rule_test:
      - alertname: ShardgateTtlPaused
        eval_time: 35m
        exp_alerts:
          - exp_labels: { severity: warning, replica: a, table: t }
            exp_annotations: { summary: "The TTL of t is not applied at a." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_dedup_horizon_seconds{table="t"}', values: 4x20 }
      - { series: 'shardgate_dedup_window_ratio{table="t"}', values: 1x20 }
      - { series: 'shardgate_dedup_horizon_seconds{table="short_by_choice"}', values: 30x20 }
      - { series: 'shardgate_dedup_window_ratio{table="short_by_choice"}', values: 0.1x20 }
    alert_rule_test:
      - alertname: ShardgateDedupHorizonShort
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, table: t }
            exp_annotations: { summary: "A retry into t is stored again if it comes after 4 s." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_healthy{component="deduplication", instance="a"}', values: 1 0 }
      - { series: 'shardgate_healthy{component="deduplication", instance="b"}', values: 0 1 }
      - { series: 'shardgate_healthy{component="clickHouse", instance="a"}', values: 1 1 }
      - { series: 'shardgate_healthy{component="clickHouse", instance="b"}', values: 1 1 }
      - { series: 'shardgate_healthy{component="deduplication", instance="node"}', values: 0 0 }
    alert_rule_test:
      - alertname: ShardgateBlockIdsMissed
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: warning, component: deduplication, instance: a }
            exp_annotations: { summary: "a lacks other gateways' block IDs, and may store a retry again." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_node_pieces_total{replica="a", outcome="conflict"}', values: 0x18 1 1 }
      - { series: 'shardgate_node_pieces_total{replica="long-ago", outcome="conflict"}', values: 0 1x19 }
      - { series: 'shardgate_node_pieces_total{replica="a", outcome="duplicate"}', values: 0+5x20 }
      - { series: 'shardgate_node_pieces_total{replica="new", outcome="conflict"}', values: _x15 1x5 }
      - { series: 'shardgate_node_pieces_total{instance="r", replica="restarted", outcome="conflict"}', values: 1x20 }
      - { series: 'process_uptime_seconds{instance="r"}', values: 9000+60x14 10+60x5 }
      - { series: 'shardgate_delivered_rows_total{instance="gateway", outcome="conflict"}', values: 0x18 1 1 }
      - { series: 'shardgate_delivered_rows_total{instance="gateway", outcome="duplicate"}', values: 0+5x20 }
    alert_rule_test:
      - alertname: ShardgateTokenConflicts
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: gateway, outcome: conflict }
            exp_annotations: { summary: "gateway dropped rows that came under a token which was used for other rows." }
          - exp_labels: { severity: warning, replica: a, outcome: conflict }
            exp_annotations: { summary: "a dropped rows that came under a token which was used for other rows." }
          - exp_labels: { severity: warning, replica: new, outcome: conflict }
            exp_annotations: { summary: "new dropped rows that came under a token which was used for other rows." }
          - exp_labels: { severity: warning, instance: r, replica: restarted, outcome: conflict }
            exp_annotations: { summary: "restarted dropped rows that came under a token which was used for other rows." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_kafka_paused{instance="a", topic="events"}', values: 1x20 }
      - { series: 'shardgate_kafka_paused{instance="b", topic="events"}', values: 0x20 }
    alert_rule_test:
      - alertname: ShardgateKafkaPaused
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, topic: events }
            exp_annotations: { summary: "a has stopped reading from events." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_kafka_lag{instance="a", topic="events"}', values: 200000+1000x30 }
      - { series: 'shardgate_kafka_lag{instance="catching-up", topic="events"}', values: 900000-1000x30 }
    alert_rule_test:
      - alertname: ShardgateKafkaLagGrowing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, topic: events }
            exp_annotations: { summary: "a is falling behind events." }

  - interval: 1m
    input_series:
      - { series: 'shardgate_kafka_dead_letters_total{table="t", topic="events"}', values: 0x39 1 }
      - { series: 'shardgate_kafka_lost_offsets_total{table="t", topic="events"}', values: 0x40 }
      - { series: 'shardgate_kafka_dead_letters_total{table="t", topic="clean"}', values: _x35 0x5 }
      - { series: 'shardgate_kafka_lost_offsets_total{table="t", topic="clean"}', values: _x35 0x5 }
      # The gateway was down for half an hour, and found the loss before its first scrape.
      - { series: 'shardgate_kafka_dead_letters_total{table="t", topic="expired"}', values: 0x4 stale _x29 0x5 }
      - { series: 'shardgate_kafka_lost_offsets_total{table="t", topic="expired"}', values: 0x4 stale _x29 15x5 }
      # A restart between two scrapes, after which the count is what it was before.
      - { series: 'shardgate_kafka_dead_letters_total{instance="r", table="t", topic="again"}', values: 1x40 }
      - { series: 'shardgate_kafka_lost_offsets_total{instance="r", table="t", topic="again"}', values: 0x40 }
      - { series: 'process_uptime_seconds{instance="r"}', values: 9000+60x34 10+60x5 }
      - { series: 'shardgate_kafka_dead_letters_total{instance="old", table="t", topic="long-ago"}', values: 0x40 }
      - { series: 'shardgate_kafka_lost_offsets_total{instance="old", table="t", topic="long-ago"}', values: 15x40 }
      - { series: 'process_uptime_seconds{instance="old"}', values: 10+60x40 }
    alert_rule_test:
      - alertname: ShardgateKafkaRecordsPassedOver
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, table: t, topic: expired }
            exp_annotations: { summary: "Records of expired were unreadable or had expired, and are not in t." }
          - exp_labels: { severity: warning, instance: r, table: t, topic: again }
            exp_annotations: { summary: "Records of again were unreadable or had expired, and are not in t." }
          - exp_labels: { severity: warning, table: t, topic: events }
            exp_annotations: { summary: "Records of events were unreadable or had expired, and are not in t." }
