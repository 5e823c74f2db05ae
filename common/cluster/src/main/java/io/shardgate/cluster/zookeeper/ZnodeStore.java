package io.shardgate.cluster.zookeeper;

import io.shardgate.error.ShardgateException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * The znodes of one cluster in ZooKeeper. Paths are relative to the cluster's root. No operation is retried, because
 * only the caller knows how to find out what a write did when its response was lost.
 */
public interface ZnodeStore {
    /** A znode's data and its version. */
    @SuppressWarnings("ArrayRecordComponent")
    record Znode(byte[] data, Stat stat) {}

    boolean isConnected();

    /** Calls back whenever the connection is made or lost. */
    void onConnectionChange(Runnable listener);

    long sessionId();

    /** Makes the reads that follow see every write that has been acknowledged to anyone. */
    void sync();

    Optional<Znode> read(String path);

    /** As {@link #read}, and watches for the node's creation too. */
    Optional<Znode> watch(String path, @Nullable Watcher watcher);

    boolean exists(String path, @Nullable Watcher watcher);

    List<String> children(String path, @Nullable Watcher watcher);

    /** Creates an empty znode and its parents, unless they exist. */
    void ensurePath(String path);

    Op create(String path, byte[] data);

    Op createEphemeral(String path, byte[] data);

    Op update(String path, byte[] data, Znode expected);

    Op checkExists(String path);

    Op delete(String path);

    /**
     * Applies the operations as one transaction. Returns false, and applies none, if another writer has changed their
     * znodes. If it throws, the transaction may or may not have been applied.
     */
    boolean commit(Op... operations);

    /**
     * Updates the znode if it still has the expected version, or creates it if none is expected. Returns whether it
     * did.
     */
    default boolean put(String path, byte[] data, Optional<Znode> expected) {
        return commit(expected.map(node -> update(path, data, node)).orElseGet(() -> create(path, data)));
    }

    /** Makes the path an ephemeral znode of this session, with this data. Its parent must exist. */
    default void putEphemeral(String path, byte[] data) {
        boolean done = false;
        while (!done) {
            Znode node = read(path).orElse(null);
            if (node == null) {
                done = commit(createEphemeral(path, data));
            } else if (node.stat().getEphemeralOwner() != sessionId()) {
                // The znode belongs to an earlier session, and would vanish when that session expires.
                done = commit(delete(path), createEphemeral(path, data));
            } else {
                done = Arrays.equals(node.data(), data) || commit(update(path, data, node));
            }
        }
    }

    ShardgateException unreachable();
}
