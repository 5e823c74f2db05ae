package io.shardgate.node.replication;

import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.DataFolder;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.apache.curator.framework.recipes.leader.LeaderLatch;

/** This replica's part in the election of its shard's leader. */
public final class ShardLeaderElection implements BooleanSupplier, AutoCloseable {
    private final LeaderLatch latch;

    public ShardLeaderElection(CuratorZnodeStore znodes, DataFolder.Owner self) {
        latch = znodes.election(self.shard(), self.replica());
    }

    @Override
    public boolean getAsBoolean() {
        return latch.hasLeadership();
    }

    /** Enters the election, unless it has. Only once ZooKeeper has proved to be the cluster's. */
    public synchronized void enter() {
        try {
            if (latch.getState() == LeaderLatch.State.LATENT) {
                latch.start();
            }
        } catch (Exception failure) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("The election could not be entered: " + failure, failure);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (latch.getState() == LeaderLatch.State.STARTED) {
            latch.close();
        }
    }
}
