package io.shardgate.gateway.kafka;

import io.shardgate.cluster.ClusterView;
import io.shardgate.gateway.delivery.Relay;
import io.shardgate.insert.Inserts;
import io.shardgate.work.Scheduler;
import java.nio.file.Path;
import java.time.Clock;

/** What records pass through on their way to the shards. All sources share it. */
public record Pipeline(
        Brokers brokers,
        DeadLetters deadLetters,
        ForkRegistry forks,
        ClusterView cluster,
        Inserts inserts,
        Relay relay,
        Scheduler scheduler,
        Clock clock,
        Path scratch) {}
