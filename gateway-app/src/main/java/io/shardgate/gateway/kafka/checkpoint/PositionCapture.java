package io.shardgate.gateway.kafka.checkpoint;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.shardgate.backup.StoreSnapshot;
import io.shardgate.backup.TopicPosition;
import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.gateway.kafka.client.BrokerMetadata;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.TableColumns;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/**
 * Works out where the Kafka sources of a database must go on after a restore, without stopping them. It reads the
 * groups' commits before and after the shards are pinned.
 *
 * <p>Every shard has the records below the first commit, and none has those from the highest mark on. Each shard has
 * stopped somewhere between the two. Those records become one announced range, which a reader repeats as it would after
 * a takeover. That is exact if they all were routed alike: by one plan, or by plans that differ only in a time on which
 * the sharding key does not depend.
 */
public final class PositionCapture {
    private final BrokerMetadata metadata;
    private final ClusterView cluster;
    private final Clock clock;
    private final List<Topic> topics = new ArrayList<>();

    private record Topic(
            KafkaSource source, UUID table, TopicDescription description, Map<Integer, PartitionCheckpoint> before) {}

    /** Reads the first commits of the sources that fill tables of the database. */
    public PositionCapture(
            List<KafkaSource> sources,
            String database,
            Schema schema,
            BrokerMetadata metadata,
            ClusterView cluster,
            Clock clock) {
        this.metadata = metadata;
        this.cluster = cluster;
        this.clock = clock;
        for (KafkaSource source : sources) {
            source.storageIn(schema)
                    .filter(table -> table.name().database().equals(database))
                    .ifPresent(table -> source.topics().stream()
                            .flatMap(name -> describe(name).stream())
                            .forEach(topic -> topics.add(
                                    new Topic(source, table.id(), topic, checkpointsOf(source, table.id(), topic)))));
        }
    }

    /** The sources whose marks the backup needs. */
    public Set<UUID> sources() {
        return topics.stream()
                .flatMap(topic -> topic.before().values().stream())
                .map(PartitionCheckpoint::source)
                .collect(toSet());
    }

    /** Returns the positions that fit the pinned stores. If it throws a transient error, other pins may do. */
    public List<TopicPosition> positionsFor(List<StoreSnapshot> stores) {
        Map<UUID, Long> highestMarks = new HashMap<>();
        stores.forEach(store -> store.marks().forEach((source, mark) -> highestMarks.merge(source, mark, Math::max)));
        List<TopicPosition> positions = new ArrayList<>();
        for (Topic topic : topics) {
            KafkaSource source = topic.source();
            Map<Integer, PartitionCheckpoint> after = checkpointsOf(source, topic.table(), topic.description());
            Map<Integer, String> checkpoints = new TreeMap<>();
            topic.before().forEach((partition, before) -> {
                long mark = highestMarks.getOrDefault(before.source(), 0L);
                PartitionCheckpoint start =
                        startOf(topic, partition, before, requireNonNull(after.get(partition)), mark);
                checkpoints.put(partition, start.toCommit().metadata());
            });
            positions.add(new TopicPosition(
                    topic.table(),
                    source.group(),
                    topic.description().name(),
                    topic.description().topicId().toString(),
                    source.epoch(),
                    checkpoints));
        }
        return positions;
    }

    private PartitionCheckpoint startOf(
            Topic topic, int partition, PartitionCheckpoint before, PartitionCheckpoint after, long mark) {
        String name = topic.description().name();
        if (!before.source().equals(after.source())) {
            throw unsettled(name, partition, "it has just forked");
        }
        if (mark <= before.offset()) {
            return before.announcing(null);
        }
        RangePlan first = before.range() == null && after.offset() == before.offset() ? after.range() : before.range();
        if (first != null && mark <= first.end()) {
            return before.announcing(first.endingAt(mark));
        }
        Table table = cluster.schema().table(topic.source().table());
        RangePlan present = RangePlan.planned(mark, table.name(), cluster, clock);
        if (first != null
                && (first.seed() != null
                        || !first.hasKeyOf(table)
                        || !first.routing().weights().equals(present.routing().weights()))) {
            throw unsettled(name, partition, "its rows are no longer routed as they were a moment ago");
        }
        if (present.routing().weights().size() > 1 && isRoutedByClock(table)) {
            throw unsettled(
                    name,
                    partition,
                    "it moves too fast for the sharding key of " + table.name() + ", which depends on now()");
        }
        RangePlan last = after.range();
        return before.announcing(present.withLeaderEpoch(last == null ? after.leaderEpoch() : last.leaderEpoch()));
    }

    private Map<Integer, PartitionCheckpoint> checkpointsOf(KafkaSource source, UUID table, TopicDescription topic) {
        Map<TopicPartition, OffsetAndMetadata> commits = metadata.commitsOf(source.group());
        Map<Integer, PartitionCheckpoint> checkpoints = new TreeMap<>();
        for (TopicPartitionInfo each : topic.partitions()) {
            checkpoints.put(
                    each.partition(),
                    Optional.ofNullable(commits.get(new TopicPartition(topic.name(), each.partition())))
                            .flatMap(PartitionCheckpoint::in)
                            .filter(found ->
                                    table.equals(found.table()) && found.epoch() == source.epoch() && !found.retiring())
                            .orElseThrow(() -> unsettled(
                                    topic.name(),
                                    each.partition(),
                                    "no gateway has resumed it for " + source.table()
                                            + " yet. system.kafka_consumers says why")));
        }
        return checkpoints;
    }

    /** Returns nothing for a topic that does not exist, which the metadata reports as a mistake. */
    private Optional<TopicDescription> describe(String topic) {
        try {
            return Optional.of(metadata.describe(topic));
        } catch (ShardgateException failure) {
            if (failure.code() == ErrorCode.BAD_ARGUMENTS) {
                return Optional.empty();
            }
            throw failure.withMessage("The backup needs the position in the topic " + topic + ". " + failure.message());
        }
    }

    private static boolean isRoutedByClock(Table table) {
        Set<String> clockColumns = new HashSet<>();
        Predicate<CompiledExpression> followsClock =
                expression -> expression.usesClock() || !Collections.disjoint(expression.inputs(), clockColumns);
        for (TableColumns.ColumnDefault each : table.columns().defaults()) {
            if (followsClock.test(each.expression())) {
                clockColumns.add(each.name());
            }
        }
        return table instanceof DistributedTable distributed
                && distributed.shardingKey().filter(followsClock).isPresent();
    }

    private static ShardgateException unsettled(String topic, int partition, String reason) {
        return ErrorCode.UNFINISHED.exception(
                "Partition " + partition + " of " + topic + " has no position that a backup could keep: " + reason);
    }
}
