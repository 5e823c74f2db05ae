package io.shardgate.gateway.routing;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.ShardSlots;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.insert.Insert;
import io.shardgate.protocol.PiecePlacement;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Gives inserts the shard weights, knows by which ones rows are still being routed, and holds back those of new ones. */
public final class EpochTracker {
    /** New weights settle within a round of sends, unless a gateway fails just then. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    /** How long new weights wait for an insert that is still reading its rows under the old ones. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private final ClusterView cluster;

    /** The oldest first. */
    private final Set<Lease> uses = new LinkedHashSet<>();

    private long usesBegun;
    private @Nullable ShardSlots slots;
    private volatile String obstacle = "";

    /** One insert's weights, from the first row that it reads until it has handed over the last. */
    public final class Lease implements AutoCloseable {
        private final ShardRouting routing;
        private final ShardSlots own;
        private final long number = usesBegun++;
        private @Nullable Deadline grace;
        private boolean isQueueing;

        private Lease(ShardRouting routing, ShardSlots own) {
            this.routing = routing;
            this.own = own;
        }

        public int epoch() {
            return routing.epoch();
        }

        public ShardRouter routerFor(Insert insert, PiecePlacement.Mode mode) {
            if (!insert.schema().isUpgraded()) {
                return new ShardRouter(insert, own);
            }
            // A gateway that is out of touch may have missed a change. The shards have not.
            boolean carriesKeys =
                    cluster.outage().isPresent() || !routing.former().isEmpty();
            return new ShardRouter(insert, own, new PiecePlacement(mode, epoch()), carriesKeys);
        }

        /** Has new weights wait until the insert is queued, and throws if they have given up waiting for it. */
        public void beginQueueing() {
            synchronized (EpochTracker.this) {
                if (!uses.contains(this)) {
                    throw ErrorCode.TABLE_IS_READ_ONLY.exception(
                            "The shard weights have changed while the rows were being read. Send the insert again");
                }
                isQueueing = true;
            }
        }

        @Override
        public void close() {
            synchronized (EpochTracker.this) {
                uses.remove(this);
            }
        }

        private boolean hasOutstayed(int current) {
            if (epoch() == current || isQueueing) {
                return false;
            }
            grace = grace == null ? Deadline.after(GRACE) : grace;
            return grace.hasPassed();
        }
    }

    public EpochTracker(ClusterView cluster) {
        this.cluster = cluster;
        cluster.onChange(this::lookAgain);
    }

    public synchronized Lease acquire() {
        ShardRouting routing = cluster.topology().requireRouting();
        if (slots == null || !slots.weights().equals(routing.definition().weights())) {
            slots = new ShardSlots(routing.definition().weights());
        }
        Lease use = new Lease(routing, slots);
        uses.add(use);
        return use;
    }

    /** No insert will queue rows that it routed in an earlier epoch than this. The shards turn away foreground ones. */
    public synchronized int oldestInUse() {
        int current = cluster.topology().requireRouting().epoch();
        uses.removeIf(use -> use.hasOutstayed(current));
        return uses.isEmpty() ? current : uses.iterator().next().epoch();
    }

    /** Tells, whenever it is asked, whether the inserts that are under way now have all ended. */
    public synchronized BooleanSupplier watchCurrentInserts() {
        long begun = usesBegun;
        return () -> {
            synchronized (this) {
                return uses.isEmpty() || uses.iterator().next().number >= begun;
            }
        };
    }

    /** Returns when what was routed in this epoch may go to the shards, and throws if that takes long. */
    public void awaitSettled(int epoch) {
        if (allowsSending(epoch)) {
            return;
        }
        synchronized (this) {
            if (!Deadline.after(PATIENCE).await(this, () -> allowsSending(epoch))) {
                throw ErrorCode.TABLE_IS_READ_ONLY.exception("The shard weights are changing. " + obstacle);
            }
        }
    }

    /** Sets what those who wait in vain are told. */
    public void setWaitReason(String reason) {
        obstacle = reason;
    }

    private boolean allowsSending(int epoch) {
        return cluster.topology().requireRouting().allowsSending(epoch);
    }

    private synchronized void lookAgain() {
        notifyAll();
    }
}
