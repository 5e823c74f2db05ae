package io.shardgate.gateway.kafka.checkpoint;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.shardgate.backup.StoreSnapshot;
import io.shardgate.backup.TopicPosition;
import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Table;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Works out where the Kafka sources of a database must go on after a restore, without stopping them. It reads the
 * groups' commits before and after the shards are pinned.
 *
 * <p>Every shard has the records below the first commit, and none has those from the highest mark on. Each shard has
 * stopped somewhere between the two. Those records become one announced range, which a reader repeats as it would after
 * a takeover. That is exact if they all were routed by the same weights, key and seed. Their times may differ, since no
 * sharding key depends on the clock.
 */
public final class PositionCapture {
    private final Supplier<List<CommittedTopic>> commits;
    private final ClusterView cluster;
    private final Clock clock;
    private final List<CommittedTopic> first;

    /** @param commits reads the present commits of the database's sources, which this does at once for the first time */
    public PositionCapture(Supplier<List<CommittedTopic>> commits, ClusterView cluster, Clock clock) {
        this.commits = commits;
        this.cluster = cluster;
        this.clock = clock;
        first = commits.get();
    }

    /** The sources whose marks the backup needs. */
    public Set<UUID> sources() {
        return first.stream()
                .flatMap(topic -> topic.commits().checkpoints().keySet().stream()
                        .flatMap(partition -> topic.checkpointOf(partition).stream()))
                .map(PartitionCheckpoint::source)
                .collect(toSet());
    }

    /** Returns the positions that fit the pinned stores. If it throws a transient error, other pins may do. */
    public List<TopicPosition> positionsFor(List<StoreSnapshot> stores) {
        Map<UUID, Long> highestMarks = new HashMap<>();
        stores.forEach(store -> store.marks().forEach((source, mark) -> highestMarks.merge(source, mark, Math::max)));
        Map<List<String>, CommittedTopic> second =
                commits.get().stream().collect(toMap(CommittedTopic::key, topic -> topic));
        if (second.size() != first.size()) {
            throw changed();
        }
        List<TopicPosition> positions = new ArrayList<>();
        for (CommittedTopic topic : first) {
            TopicPosition committed = topic.commits();
            CommittedTopic later = second.get(topic.key());
            if (later == null
                    || !later.commits()
                            .checkpoints()
                            .keySet()
                            .equals(committed.checkpoints().keySet())) {
                throw changed();
            }
            Map<Integer, String> checkpoints = new TreeMap<>();
            for (int partition : committed.checkpoints().keySet()) {
                PartitionCheckpoint before = topic.checkpointOf(partition).orElseThrow();
                long mark = highestMarks.getOrDefault(before.source(), 0L);
                PartitionCheckpoint start = startOf(
                        topic, partition, before, later.checkpointOf(partition).orElseThrow(), mark);
                checkpoints.put(partition, start.toCommit().metadata());
            }
            positions.add(new TopicPosition(
                    committed.table(),
                    committed.group(),
                    committed.topic(),
                    committed.topicId(),
                    committed.epoch(),
                    checkpoints));
        }
        return positions;
    }

    private PartitionCheckpoint startOf(
            CommittedTopic topic, int partition, PartitionCheckpoint before, PartitionCheckpoint after, long mark) {
        String name = topic.commits().topic();
        if (!before.source().equals(after.source())) {
            throw CommittedTopic.unsettled(name, partition, "it has just forked");
        }
        if (mark <= before.offset()) {
            return before.announcing(null);
        }
        RangePlan earliest = before.range();
        if (earliest != null && mark <= earliest.end()) {
            return before.announcing(earliest.endingAt(mark));
        }
        Table table = cluster.schema().table(topic.table());
        RangePlan present = RangePlan.planned(mark, table.name(), cluster, clock);
        if (earliest != null
                && (earliest.seed() != null
                        || !earliest.hasKeyOf(table)
                        || !earliest.routing()
                                .weights()
                                .equals(present.routing().weights()))) {
            throw CommittedTopic.unsettled(name, partition, "its rows are no longer routed as they were a moment ago");
        }
        RangePlan last = after.range();
        return before.announcing(present.withLeaderEpoch(last == null ? after.leaderEpoch() : last.leaderEpoch()));
    }

    private static ShardgateException changed() {
        return ErrorCode.UNFINISHED.exception(
                "A Kafka source, topic or partition has come or gone while the shards were being pinned");
    }
}
