package io.shardgate.gateway.routing;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.ShardSlots;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.insert.Insert;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which epoch of the shard weights each running insert uses. A change of the weights waits for the inserts of
 * the old epoch, and rows of the new epoch wait here until the change has settled.
 */
public final class EpochTracker {
    /** New weights settle within a round of sends, unless a gateway fails just then. */
    private static final Duration SETTLE_TIMEOUT = Duration.ofSeconds(5);

    /** How long new weights wait for an insert that is still reading its rows under the old ones. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final ClusterView cluster;

    /** The open leases, oldest first. */
    private final Set<Lease> leases = new LinkedHashSet<>();

    private long leasesBegun;
    private @Nullable ShardSlots slots;
    private volatile String waitReason = "";

    /**
     * One insert's hold on the weights of an epoch, from its first parsed row until its last piece is queued or sent.
     */
    public final class Lease implements AutoCloseable {
        private final ShardRouting routing;
        private final ShardSlots own;
        private final TableName localTable;
        private final long number = leasesBegun++;
        private @Nullable Deadline grace;
        private boolean isQueueing;

        private Lease(ShardRouting routing, ShardSlots own, TableName localTable) {
            this.localTable = localTable;
            this.routing = routing;
            this.own = own;
        }

        public int epoch() {
            return routing.epoch();
        }

        public ShardRouter routerFor(Insert insert, PiecePlacement.Mode mode) {
            if (!insert.schema().isFormat2()) {
                return new ShardRouter(insert, own);
            }
            // A gateway that is cut off from ZooKeeper may have missed a change of the weights, which the shards know
            // of.
            boolean carriesKeys =
                    cluster.outage().isPresent() || !routing.former().isEmpty();
            return new ShardRouter(insert, own, new PiecePlacement(mode, epoch()), carriesKeys);
        }

        /** Makes a change of the weights wait until this insert is queued. Throws if the lease has already expired. */
        public void beginQueueing() {
            synchronized (EpochTracker.this) {
                if (!leases.contains(this)) {
                    throw ErrorCode.TABLE_IS_READ_ONLY.exception(
                            "The shard weights have changed while the rows were being read. Send the insert again");
                }
                isQueueing = true;
            }
        }

        @Override
        public void close() {
            synchronized (EpochTracker.this) {
                leases.remove(this);
                EpochTracker.this.notifyAll();
            }
        }

        private boolean hasExpired(int current) {
            if (epoch() == current || isQueueing) {
                return false;
            }
            grace = grace == null ? Deadline.after(GRACE) : grace;
            return grace.hasPassed();
        }
    }

    public EpochTracker(ClusterView cluster) {
        this.cluster = cluster;
        cluster.onChange(this::onClusterChange);
    }

    public synchronized Lease acquire(TableName localTable) {
        ShardRouting routing = cluster.topology().requireRouting();
        if (slots == null || !slots.weights().equals(routing.definition().weights())) {
            slots = new ShardSlots(routing.definition().weights());
        }
        Lease lease = new Lease(routing, slots, localTable);
        leases.add(lease);
        return lease;
    }

    /**
     * Returns the oldest epoch in which an insert may still queue rows. Foreground rows of older epochs need no such
     * promise, because the shards refuse them.
     */
    public synchronized int oldestInUse() {
        int current = cluster.topology().requireRouting().epoch();
        leases.removeIf(lease -> lease.hasExpired(current));
        return leases.isEmpty() ? current : leases.iterator().next().epoch();
    }

    /** Returns a test of whether all the inserts that are under way now have ended. */
    public synchronized BooleanSupplier watchCurrentInserts() {
        long begun = leasesBegun;
        return () -> {
            synchronized (this) {
                return leases.isEmpty() || leases.iterator().next().number >= begun;
            }
        };
    }

    /** Waits for the inserts that are under way into these local tables now. Returns false if the deadline passes. */
    public synchronized boolean awaitCurrentInserts(Set<TableName> localTables, Deadline deadline) {
        List<Lease> current = leases.stream()
                .filter(lease -> localTables.contains(lease.localTable))
                .toList();
        return deadline.await(this, () -> current.stream().noneMatch(leases::contains));
    }

    /** Waits until rows that were routed in this epoch may go to the shards, and throws after a timeout. */
    public void awaitSettled(int epoch) {
        if (allowsSending(epoch)) {
            return;
        }
        synchronized (this) {
            if (!Deadline.after(SETTLE_TIMEOUT).await(this, () -> allowsSending(epoch))) {
                throw ErrorCode.TABLE_IS_READ_ONLY.exception("The shard weights are changing. " + waitReason);
            }
        }
    }

    /** Sets the reason that {@link #awaitSettled} gives when it times out. */
    public void setWaitReason(String reason) {
        waitReason = reason;
    }

    private boolean allowsSending(int epoch) {
        return cluster.topology().requireRouting().allowsSending(epoch);
    }

    private synchronized void onClusterChange() {
        notifyAll();
    }
}
