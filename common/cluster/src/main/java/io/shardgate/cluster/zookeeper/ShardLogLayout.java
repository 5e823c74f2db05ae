package io.shardgate.cluster.zookeeper;

import io.shardgate.binary.VersionedJsonCodec;
import java.util.regex.Pattern;

/**
 * How to find the entries of a shard's log without listing them: ZooKeeper sends a list in one reply, and a client drops
 * its connection at a reply of more than 1 MB. The entries are named by their positions, which have no gaps.
 */
public final class ShardLogLayout {
    /** The data of the log's own node: its first position. It changes in one transaction with the entries. */
    public static final VersionedJsonCodec<Long> START = new VersionedJsonCodec<>("The log's start", 1, Long.class);

    private static final Pattern LOG = Pattern.compile("/shards/\\d+/log");

    private ShardLogLayout() {}

    /** @param path relative to the cluster's root */
    static boolean isLog(String path) {
        return LOG.matcher(path).matches();
    }
}
