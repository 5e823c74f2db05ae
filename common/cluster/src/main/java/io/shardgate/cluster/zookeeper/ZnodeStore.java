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
 * One cluster's corner of ZooKeeper; paths are relative to it. Nothing is retried here, since only the caller knows
 * what a write whose answer was lost may have done.
 */
public interface ZnodeStore {
    /** A node's data and its version. */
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

    /** Creates an empty node and its parents, unless they exist. */
    void ensurePath(String path);

    Op create(String path, byte[] data);

    Op createEphemeral(String path, byte[] data);

    Op update(String path, byte[] data, Znode expected);

    Op checkExists(String path);

    Op delete(String path);

    /**
     * Applies all of the operations or none. False if another writer got in between. If it throws, they may or may not
     * have been applied.
     */
    boolean commit(Op... operations);

    /** Creates the node or changes the version that was read. */
    default boolean put(String path, byte[] data, Optional<Znode> expected) {
        return commit(expected.map(node -> update(path, data, node)).orElseGet(() -> create(path, data)));
    }

    /** Makes the node one of this session's, with this data. Its parent must exist. */
    default void putEphemeral(String path, byte[] data) {
        boolean done = false;
        while (!done) {
            Znode node = read(path).orElse(null);
            if (node == null) {
                done = commit(createEphemeral(path, data));
            } else if (node.stat().getEphemeralOwner() != sessionId()) {
                // An earlier session's, which would take the node with it when it expires.
                done = commit(delete(path), createEphemeral(path, data));
            } else {
                done = Arrays.equals(node.data(), data) || commit(update(path, data, node));
            }
        }
    }

    ShardgateException unreachable();
}
