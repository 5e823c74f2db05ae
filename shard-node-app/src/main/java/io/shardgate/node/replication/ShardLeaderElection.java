package io.shardgate.node.replication;

import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.DataFolder;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.apache.curator.framework.recipes.leader.LeaderLatch;

/** Takes part in the election of the shard's leader, and says whether this replica has won it. */
public final class ShardLeaderElection implements BooleanSupplier, AutoCloseable {
    private final LeaderLatch latch;

    public ShardLeaderElection(CuratorZnodeStore znodes, DataFolder.Owner self) {
        latch = znodes.election(self.shard(), self.replica());
    }

    @Override
    public boolean getAsBoolean() {
        return latch.hasLeadership();
    }

    /** Enters the election, unless it has already. Call it only once ZooKeeper is confirmed to be this cluster's. */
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
