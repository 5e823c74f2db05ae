package io.shardgate.gateway.routing;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Routing;
import io.shardgate.cluster.Slots;
import io.shardgate.error.ErrorCode;
import io.shardgate.insert.Insert;
import io.shardgate.wire.Piece;
import io.shardgate.wire.Placement;
import io.shardgate.work.Deadline;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gives inserts the shard weights, knows by which ones rows are still being routed, and holds back those of new ones. */
public final class Epochs {
    /** New weights settle within a round of sends, unless a gateway fails just then. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final ClusterView cluster;
    private final NavigableMap<Integer, Integer> usesByEpoch = new TreeMap<>();
    private @Nullable Slots slots;
    private volatile String obstacle = "";

    /** One insert's weights, from the first row that it reads until it has handed over the last. */
    public final class Use implements AutoCloseable {
        private final Routing routing;
        private final Slots own;

        private Use(Routing routing, Slots own) {
            this.routing = routing;
            this.own = own;
        }

        public int epoch() {
            return routing.epoch();
        }

        public Router routerFor(Insert insert, Placement.Mode mode) {
            if (!insert.schema().isUpgraded()) {
                return new Router(insert, own);
            }
            // A gateway that is out of touch may have missed a change. The shards have not.
            boolean carriesKeys = cluster.outage().isPresent()
                    || routing.former().stream().anyMatch(former -> former.mattersAt(insert.time()));
            return new Router(insert, own, new Placement(mode, epoch(), Piece.NO_OFFSETS), carriesKeys);
        }

        @Override
        public void close() {
            synchronized (Epochs.this) {
                usesByEpoch.computeIfPresent(epoch(), (epoch, uses) -> uses == 1 ? null : uses - 1);
            }
        }
    }

    public Epochs(ClusterView cluster) {
        this.cluster = cluster;
        cluster.onChange(this::lookAgain);
    }

    public synchronized Use use() {
        Routing routing = cluster.topology().requireRouting();
        if (slots == null || !slots.weights().equals(routing.definition().weights())) {
            slots = new Slots(routing.definition().weights());
        }
        usesByEpoch.merge(routing.epoch(), 1, Integer::sum);
        return new Use(routing, slots);
    }

    /** No insert will hand over rows that it routed in an earlier epoch than this. */
    public synchronized int oldestInUse() {
        return usesByEpoch.isEmpty() ? cluster.topology().requireRouting().epoch() : usesByEpoch.firstKey();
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
    public void explain(String reason) {
        obstacle = reason;
    }

    private boolean allowsSending(int epoch) {
        return cluster.topology().requireRouting().allowsSending(epoch);
    }

    private synchronized void lookAgain() {
        notifyAll();
    }
}
