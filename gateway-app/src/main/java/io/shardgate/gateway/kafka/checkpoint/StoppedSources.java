package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.Schema;
import java.util.List;
import org.apache.zookeeper.Watcher;

/**
 * Keeps the last commits of the sources that no gateway runs, so that a backup has their positions too. Without those, a
 * restore would skip the records that such a source has stored since the backup.
 *
 * <p>A gateway that stops writes each of its topics to {@code /kafka-stopped/HASH}. A gateway that reads the topic in the
 * same group deletes that znode, since the commits are moving on. So the last gateway to stop leaves the last word.
 */
final class StoppedSources {
    private static final String ROOT = "/kafka-stopped";
    private static final VersionedJsonCodec<CommittedTopic> FORMAT =
            new VersionedJsonCodec<>("The commits of a stopped Kafka source", 1, CommittedTopic.class);

    private final ZnodeStore znodes;

    StoppedSources(ZnodeStore znodes) {
        this.znodes = znodes;
    }

    void put(CommittedTopic topic) {
        String path =
                ROOT + "/" + nameOf(topic.commits().group(), topic.commits().topic());
        byte[] data = FORMAT.write(topic);
        if (data.length > CuratorZnodeStore.MAX_DATA_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "The topic " + topic.commits().topic() + " has too many partitions for a znode");
        }
        znodes.ensurePath(ROOT);
        boolean isDone = false;
        while (!isDone) {
            isDone = znodes.put(path, data, znodes.read(path));
        }
    }

    /** Deletes the commits of these running sources. The watcher hears when another gateway leaves some. */
    void forget(List<KafkaSource> running, Watcher watcher) {
        znodes.ensurePath(ROOT);
        List<String> stored = znodes.children(ROOT, watcher);
        running.stream()
                .flatMap(source -> source.topics().stream().map(topic -> nameOf(source.group(), topic)))
                .filter(stored::contains)
                .forEach(name -> znodes.commit(znodes.delete(ROOT + "/" + name)));
    }

    /** Returns the commits for the tables of the database. */
    List<CommittedTopic> in(String database, Schema schema) {
        List<String> names = znodes.exists(ROOT, null) ? znodes.children(ROOT, null) : List.of();
        return names.stream()
                .sorted()
                .flatMap(name -> znodes.read(ROOT + "/" + name).stream())
                .map(node -> FORMAT.read(node.data()))
                .filter(topic -> schema.findLocal(topic.commits().table())
                        .filter(table -> table.name().database().equals(database))
                        .isPresent())
                .toList();
    }

    private static String nameOf(String group, String topic) {
        return Hash128.of(group).combine(topic).toString();
    }
}
