package io.shardgate.gateway.kafka;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.kafka.source.FetchBudget;
import io.shardgate.gateway.kafka.source.KafkaMemoryLimits;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PartitionCounter;
import io.shardgate.gateway.kafka.status.PartitionStatus;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.type.SimpleType;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.springframework.context.SmartLifecycle;

/**
 * Runs a {@link SourceConsumer} for each configured source, and reports their state as metrics, health and
 * {@code system.kafka_consumers}.
 */
public final class KafkaIngestion implements SmartLifecycle, MeterBinder {
    /** How long a warning about skipped records keeps the health degraded. */
    private static final Duration WARNING_LIFE = Duration.ofHours(1);

    private final List<SourceConsumer> consumers;
    private final Clock clock;
    private volatile boolean isRunning;

    public KafkaIngestion(List<KafkaSource> sources, IngestionContext context, KafkaMemoryLimits memory) {
        Set<List<String>> taken = new HashSet<>();
        for (KafkaSource source : sources) {
            for (String topic : source.topics()) {
                if (!taken.add(List.of(source.group(), topic))) {
                    throw ErrorCode.BAD_ARGUMENTS.exception("Two Kafka sources read " + topic + " in the group "
                            + source.group() + ", so each would get only some of its records. Give each its own group");
                }
            }
        }
        FetchBudget budget = new FetchBudget(memory.bufferBytes());
        consumers = sources.stream()
                .map(source -> new SourceConsumer(source, context, budget.newShare(), memory))
                .toList();
        clock = context.clock();
    }

    public List<KafkaSource> sources() {
        return consumers.stream().map(SourceConsumer::source).toList();
    }

    /** The partitions that this gateway reads, by source, topic and number. */
    public List<PartitionStatus> statuses() {
        List<PartitionStatus> statuses = new ArrayList<>();
        forEachTopic((consumer, topic) -> statuses.addAll(consumer.statuses(topic)));
        return statuses;
    }

    /** Describes each paused partition and each recent warning. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        for (PartitionStatus status : statuses()) {
            if (status.isPaused()) {
                String subject = status.partition() == PartitionStatus.NONE
                        ? "Topic "
                        : "Partition " + status.partition() + " of ";
                problems.add(subject + status.topic() + " for "
                        + status.source().table() + " is paused: " + status.pauseReason());
            }
        }
        Instant since = clock.instant().minus(WARNING_LIFE);
        forEachTopic((consumer, topic) -> consumer.statsOfTopic(topic)
                .forEach(stats -> stats.warning()
                        .filter(warning -> warning.time().isAfter(since))
                        .ifPresent(warning -> problems.add(stats.subject() + ": " + warning.text()))));
        return problems;
    }

    /** This gateway's rows of {@code system.kafka_consumers}. */
    public SystemTable table() {
        SystemTable.Builder<PartitionStatus> table = SystemTable.<PartitionStatus>perUser(
                        "kafka_consumers", user -> PartitionStatus.shownTo(user, statuses()))
                .table(status -> status.source().table())
                .text("consumer_group", status -> status.source().group())
                .text("topic", PartitionStatus::topic)
                .number("partition_id", SimpleType.INT32, PartitionStatus::partition)
                .number("current_offset", SimpleType.INT64, PartitionStatus::offset)
                .number("lag", PartitionStatus::lag)
                .flag("is_paused", PartitionStatus::isPaused)
                .text("pause_reason", PartitionStatus::pauseReason);
        for (PartitionCounter counter : PartitionCounter.values()) {
            table.number(counter.column(), status -> status.count(counter));
        }
        return table.text(
                        "last_warning",
                        status -> status.warning()
                                .map(PartitionStatus.Warning::text)
                                .orElse(""))
                .time(
                        "last_warning_time",
                        status -> status.warning()
                                .map(PartitionStatus.Warning::time)
                                .orElse(Instant.EPOCH))
                .build();
    }

    @Override
    public void bindTo(MeterRegistry registry) {
        forEachTopic((consumer, topic) -> {
            KafkaSource source = consumer.source();
            Tags tags = Tags.of("table", source.table().toString(), "group", source.group(), "topic", topic);
            Gauge.builder(
                            "shardgate.kafka.lag",
                            () -> consumer.statuses(topic).stream()
                                    .mapToLong(PartitionStatus::lag)
                                    .sum())
                    .description("Offsets that are not stored yet, in the partitions that this gateway reads")
                    .tags(tags)
                    .register(registry);
            Gauge.builder(
                            "shardgate.kafka.paused",
                            () -> consumer.statuses(topic).stream()
                                    .filter(PartitionStatus::isPaused)
                                    .count())
                    .description("Partitions that wait for something to be mended, or 1 if the topic cannot be reached")
                    .tags(tags)
                    .register(registry);
            for (PartitionCounter counter : PartitionCounter.values()) {
                FunctionCounter.builder(
                                counter.metric(),
                                consumer,
                                each -> each.statsOfTopic(topic).stream()
                                        .mapToDouble(stats -> stats.counts().getOrDefault(counter, 0L))
                                        .sum())
                        .description(counter.description())
                        .tags(tags)
                        .register(registry);
            }
        });
    }

    @Override
    public void start() {
        isRunning = true;
        consumers.forEach(SourceConsumer::start);
    }

    @Override
    public void stop() {
        isRunning = false;
        consumers.forEach(SourceConsumer::stop);
        consumers.forEach(SourceConsumer::awaitEnd);
    }

    @Override
    public boolean isRunning() {
        return isRunning;
    }

    private void forEachTopic(BiConsumer<SourceConsumer, String> action) {
        consumers.forEach(consumer -> consumer.source().topics().forEach(topic -> action.accept(consumer, topic)));
    }
}
