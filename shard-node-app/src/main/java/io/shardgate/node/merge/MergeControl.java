package io.shardgate.node.merge;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all merges of one store share: their claims on parts, the switches that stop them, and their counts. */
final class MergeControl {
    /** How long a statement waits for parts, merges or mutations. */
    static final Duration TIMEOUT = Duration.ofMinutes(10);

    private static final Logger LOG = LoggerFactory.getLogger(MergeControl.class);
    private static final int PARTS_FOR_EACH_PAUSE = 2000;

    final int maxRuns;
    final PartClaims claims;
    final StoppedMerges stopped = new StoppedMerges();
    final StoppedMerges stoppedTtl = new StoppedMerges();
    final LongAdder finished = new LongAdder();
    final LongAdder failed = new LongAdder();

    private final TableStore store;
    private volatile boolean isClosing;

    MergeControl(TableStore store, long heapBytes) {
        maxRuns = SortedRunPlanner.maxRunsIn(heapBytes);
        this.store = store;
        claims = new PartClaims(store.localParts());
    }

    void close() {
        isClosing = true;
    }

    void checkNotCancelled(LocalTable table) {
        if (isClosing) {
            throw ErrorCode.NETWORK_ERROR.exception("The node is shutting down");
        }
        stopped.checkNotStopped(table);
    }

    /** Whether this replica is the one that runs the background jobs now. */
    boolean isLeading() {
        return store.peers().isLeader()
                && store.whyReadOnly().isEmpty()
                && store.stateMachine().read(StoreState::position) > 0;
    }

    /** Each poll examines every part, so a store with very many parts polls less often. */
    Duration pollInterval(Duration usual) {
        return usual.multipliedBy(
                1L + store.stateMachine().read(StoreState::parts).size() / PARTS_FOR_EACH_PAUSE);
    }

    /** Whether the table has a TTL, and no statement has stopped it. */
    boolean wantsExpiry(LocalTable table) {
        return !table.ttl().isEmpty() && !stoppedTtl.contains(table) && !stopped.contains(table);
    }

    /** Returns why no TTL may be applied now, if none may. Without ZooKeeper, a node would miss a change of the TTL. */
    Optional<String> whyNoExpiry() {
        return store.cluster().outage().map(ShardgateException::message).or(store.cluster()::clockDoubt);
    }

    /** Returns the time for which to apply the table's TTL, or nothing if it is not to be applied now. */
    Optional<Instant> expiryTime(LocalTable table) {
        // The time is read first, so that it cannot be from after a jump which the doubt has not shown yet.
        Instant now = Instant.EPOCH.plus(store.stateMachine().now(), ChronoUnit.MICROS);
        return wantsExpiry(table)
                        && whyNoExpiry().isEmpty()
                        && store.stateMachine().read(StoreState::isFormat2)
                ? Optional.of(now)
                : Optional.empty();
    }

    /**
     * Whether what was expired under the table's TTL may be committed to this state. The TTL may have been lengthened,
     * removed or stopped while the parts were read.
     */
    boolean stillExpires(LocalTable table, StoreState state) {
        return store.schemaFor(state).all(LocalTable.class).stream()
                .anyMatch(now -> now.id().equals(table.id())
                        && now.ttl().fingerprint() == table.ttl().fingerprint()
                        && wantsExpiry(now));
    }

    /** Reports that a background job has failed on these parts, and leaves them alone for a while. */
    void backOff(LocalTable table, List<Part> parts, Exception failure) {
        if (store.whyReadOnly().isEmpty() && !isClosing && !isStop(failure)) {
            LOG.warn("A merge in {} failed, and will be tried again", table.name(), failure);
            claims.backOff(parts);
        }
    }

    static boolean isStop(Exception failure) {
        return failure instanceof ShardgateException error && error.code() == ErrorCode.ABORTED;
    }
}
