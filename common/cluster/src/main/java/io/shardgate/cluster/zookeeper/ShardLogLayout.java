package io.shardgate.cluster.zookeeper;

import io.shardgate.binary.VersionedJsonCodec;
import java.util.regex.Pattern;

/**
 * How a shard's log lies in ZooKeeper. Each entry is named by its position, and positions have no gaps, so a reader can
 * find the entries without listing them. A listing comes in one reply, and a client drops its connection if a reply
 * exceeds 1 MB.
 */
public final class ShardLogLayout {
    /** The data of the log's znode, which is its first position. It changes in the same transaction as the entries. */
    public static final VersionedJsonCodec<Long> START = new VersionedJsonCodec<>("The log's start", 1, Long.class);

    private static final Pattern LOG = Pattern.compile("/shards/\\d+/log");

    private ShardLogLayout() {}

    /** Whether a path, relative to the cluster's root, is that of a shard's log. */
    static boolean isLog(String path) {
        return LOG.matcher(path).matches();
    }
}
