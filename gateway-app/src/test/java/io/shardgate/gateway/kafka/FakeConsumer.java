package io.shardgate.gateway.kafka;

import static io.shardgate.gateway.fixture.FakeMachine.millis;
import static io.shardgate.gateway.fixture.FakeMachine.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry;
import io.shardgate.gateway.kafka.checkpoint.RestoredPositions;
import io.shardgate.gateway.kafka.client.DeadLetterPublisher;
import io.shardgate.gateway.kafka.client.KafkaClients;
import io.shardgate.gateway.kafka.client.RejectedRecord;
import io.shardgate.gateway.kafka.delivery.RangeDelivery;
import io.shardgate.gateway.kafka.source.KafkaMemoryLimits;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PartitionStats;
import io.shardgate.gateway.kafka.status.PartitionStatus;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.InsertSink;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.TableName;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;

/** One gateway's reader of a {@link FakePartition}, driven as a {@link SourceConsumer} drives it. */
public final class FakeConsumer {
    public final PartitionStats stats;
    public boolean acceptsCommits = true;
    /** How many records a poll gives. With fewer than all, each poll is packed alone. */
    public int pollRecords = Integer.MAX_VALUE;

    final PartitionReader reader;
    private final FakePartition kafka;

    public FakeConsumer(
            FakeMachine machine,
            FakePartition kafka,
            KafkaSource source,
            ClusterView cluster,
            RangeDelivery delivery,
            ForkRegistry forks,
            Path scratch) {
        this(machine, kafka, source, cluster, delivery, forks, Optional.empty(), scratch);
    }

    FakeConsumer(
            FakeMachine machine,
            FakePartition kafka,
            KafkaSource source,
            ClusterView cluster,
            RangeDelivery delivery,
            ForkRegistry forks,
            Optional<RestoredPositions> restores,
            Path scratch) {
        this.kafka = kafka;
        KafkaMemoryLimits memory = new KafkaMemoryLimits(64 << 20, 1);
        InsertSink noSink = insert -> {
            throw new AssertionError("Records do not go through the sink");
        };
        // The reader opens no Kafka client, so the factories need no brokers.
        IngestionContext context = new IngestionContext(
                new KafkaClients(new DefaultKafkaConsumerFactory<>(Map.of()), memory, new UUID(0, 0)),
                kafka,
                new DeadLetterPublisher(new DefaultKafkaProducerFactory<>(Map.of()), memory),
                forks,
                restores,
                cluster,
                new InsertService(
                        cluster::schema,
                        noSink,
                        new MemoryBudget(1 << 30),
                        RequestLimits.DEFAULTS,
                        new SimpleMeterRegistry(),
                        machine.clock()),
                delivery,
                new IngestionLog() {
                    @Override
                    public void stored(TableName table, String partition, long rows) {}

                    @Override
                    public void rejected(TableName table, RejectedRecord letter) {}
                },
                machine.scheduler(),
                machine.clock(),
                scratch);
        stats = new PartitionStats("Partition 0", machine.clock());
        reader = new PartitionReader(source, context, FakePartition.PARTITION, stats, position -> {});
    }

    /** Polls and commits for some simulated time. */
    public void consumeFor(long millis) {
        long end = millis() + millis;
        consumeUntil(() -> millis() >= end);
    }

    public void consumeUntil(BooleanSupplier condition) {
        for (long end = millis() + 60_000; !condition.getAsBoolean(); pause(10)) {
            assertThat(millis()).as("The time, with the status %s", status()).isLessThan(end);
            if (reader.wantsRecords()) {
                reader.buffer()
                        .add(
                                FakePartition.PARTITION,
                                kafka.fetch(reader.buffer().end()).stream()
                                        .limit(pollRecords)
                                        .toList());
            }
            reader.advance(kafka.values.size(), pollRecords != Integer.MAX_VALUE);
            reader.pendingCommit().filter(commit -> acceptsCommits).ifPresent(commit -> {
                kafka.commits.add(commit);
                reader.committed();
            });
        }
    }

    public void consumeAll() {
        consumeUntil(() -> !kafka.commits.isEmpty() && kafka.lastCommit().offset() == kafka.values.size());
    }

    /** Consumes until the reason of a pause has this text, and returns all of it. */
    public String awaitPause(String text) {
        consumeUntil(() -> status().pauseReason().contains(text));
        return status().pauseReason();
    }

    public PartitionStatus status() {
        return reader.status(kafka.values.size(), Optional.empty());
    }
}
