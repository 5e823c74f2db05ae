package io.shardgate.gateway.kafka.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.backup.RestoreId;
import io.shardgate.backup.TopicPosition;
import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.error.ErrorCode;
import io.shardgate.rowhash.Hash128;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps the Kafka positions of restored tables in ZooKeeper, until the partitions have been resumed from them.
 *
 * <pre>
 * /kafka-restores/TABLE/HASH     one group's topic, for the local table with this ID
 * /kafka-restores/TABLE/HASH/N   the checkpoint of partition N, or nothing once it has been resumed
 * </pre>
 */
public final class RestoredPositions {
    private static final String ROOT = "/kafka-restores";
    private static final VersionedJsonCodec<Topic> FORMAT =
            new VersionedJsonCodec<>("The position of a restored Kafka source", 1, Topic.class);

    private final ZnodeStore znodes;

    /** A topic as its source read it when the backup was taken. */
    record Topic(RestoreId restore, UUID table, String group, String name, String topicId, int epoch) {
        private String path() {
            return ROOT + "/" + table + "/" + Hash128.of(group).combine(name);
        }
    }

    /** @param checkpoint empty if the partition was added after the backup */
    record Pending(Topic topic, int partition, Optional<PartitionCheckpoint> checkpoint) {}

    public RestoredPositions(ZnodeStore znodes) {
        this.znodes = znodes;
    }

    /** Throws unless a gateway can read the position's checkpoints. */
    public static void check(TopicPosition position) {
        if (position.checkpoints().values().stream()
                .anyMatch(each -> each == null || PartitionCheckpoint.in(each).isEmpty())) {
            throw ErrorCode.CORRUPTED_DATA.exception(
                    "The backup's position in the topic " + position.topic() + " is damaged");
        }
    }

    /** Stores a position, which must happen before its table appears. What an earlier call has stored is kept. */
    public void put(RestoreId restore, TopicPosition position) {
        Topic topic = new Topic(
                restore,
                restore.newIdOf(position.table()),
                position.group(),
                position.topic(),
                position.topicId(),
                position.epoch());
        znodes.ensurePath(ROOT + "/" + topic.table());
        znodes.commit(znodes.create(topic.path(), FORMAT.write(topic)));
        position.checkpoints()
                .forEach((partition, checkpoint) ->
                        znodes.commit(znodes.create(topic.path() + "/" + partition, checkpoint.getBytes(UTF_8))));
    }

    /** Deletes the positions of the tables that are gone. */
    public void retain(Predicate<UUID> tables) {
        childrenOf(ROOT).stream()
                .filter(id -> !tables.test(UUID.fromString(id)))
                .forEach(id -> deleteTree(ROOT + "/" + id));
    }

    /**
     * Finds where a partition must go on, unless it has done so already. Its group may have another name than in the
     * backup, as the default one has in a cluster of another name.
     */
    Optional<Pending> find(UUID table, String group, TopicPartition partition) {
        znodes.sync();
        List<Topic> topics = childrenOf(ROOT + "/" + table).stream()
                .flatMap(name -> znodes.read(ROOT + "/" + table + "/" + name).stream())
                .map(node -> FORMAT.read(node.data()))
                .filter(topic -> topic.name().equals(partition.topic()))
                .toList();
        List<Topic> own =
                topics.stream().filter(topic -> topic.group().equals(group)).toList();
        List<Pending> pending = (own.isEmpty() ? topics : own)
                .stream()
                        .flatMap(topic -> pendingIn(topic, partition.partition()).stream())
                        .toList();
        if (pending.size() > 1) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The table was restored with the positions of the groups "
                    + pending.stream().map(each -> each.topic().group()).toList() + ". Give this source one of them");
        }
        return pending.stream().findAny();
    }

    void markResumed(Pending pending) {
        String path = pending.topic().path() + "/" + pending.partition();
        boolean isDone = false;
        while (!isDone) {
            isDone = znodes.put(path, new byte[0], znodes.read(path))
                    || !znodes.exists(pending.topic().path(), null);
        }
    }

    private Optional<Pending> pendingIn(Topic topic, int partition) {
        Optional<String> stored =
                znodes.read(topic.path() + "/" + partition).map(node -> new String(node.data(), UTF_8));
        return stored.filter(String::isEmpty).isPresent()
                ? Optional.empty()
                : Optional.of(new Pending(topic, partition, stored.flatMap(PartitionCheckpoint::in)));
    }

    private void deleteTree(String path) {
        childrenOf(path).forEach(child -> deleteTree(path + "/" + child));
        znodes.commit(znodes.delete(path));
    }

    private List<String> childrenOf(String path) {
        return znodes.exists(path, null) ? znodes.children(path, null) : List.of();
    }
}
