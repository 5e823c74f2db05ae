package io.shardgate.node.store;

import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.dedup.ClearedIdCounter;
import io.shardgate.node.dedup.DedupWindow;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.AppendResult;
import io.shardgate.node.state.BlockIdFilter;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntSupplier;

/**
 * The tables that share one commit log, with that log's state machine, their part files on this node, and the replicas
 * that hold them too.
 */
public record TableStore(
        String name,
        ReplicatedStateMachine stateMachine,
        PartStorage files,
        PeerReplicas peers,
        ClusterView cluster,
        UUID dataFolderId) {
    public LocalParts localParts() {
        return files.localParts();
    }

    public FencedCommitter newCommitter(String role) {
        return new FencedCommitter(stateMachine, dataFolderId, role);
    }

    /** Returns the reason, if nothing can be committed now. */
    public Optional<ShardgateException> whyReadOnly() {
        return peers.outage()
                .or(stateMachine::fault)
                .map(cause ->
                        ErrorCode.TABLE_IS_READ_ONLY.exception("This replica is read-only. " + cause.message(), cause));
    }

    public void checkWritable() {
        Optional<ShardgateException> reason = whyReadOnly();
        if (reason.isPresent()) {
            throw reason.get();
        }
    }

    /**
     * Applies every entry committed so far. It throws during an outage, because the ZooKeeper that answers then has not
     * been confirmed to be this cluster's.
     */
    public void catchUp() {
        Optional<ShardgateException> outage = peers.outage();
        if (outage.isPresent()) {
            throw outage.get();
        }
        stateMachine.catchUp();
    }

    /**
     * Returns the time against which block IDs, sources and orphaned files expire, in microseconds. It is 0 until this
     * node's clock has been checked, so that a wrong clock expires nothing.
     */
    public long expiryTime() {
        return cluster.hasJoined() ? stateMachine.now() : 0;
    }

    /** Returns a schema that is at least as new as any that the state's entries were decided under. */
    public Schema schemaFor(StoreState state) {
        return cluster.schemaAtLeast(state.schemaVersion());
    }

    /** Begins format 2 in this log, if the cluster has been upgraded and the log has not. */
    public void upgradeIfDue() {
        if (cluster.schema().isFormat2() && !stateMachine.read(StoreState::isFormat2)) {
            appendChanges(state -> state.isFormat2() ? List.of() : List.of(new StateChange.Upgrade()));
        }
    }

    /** Makes sure that the log has an entry under this version of the schema, so that no later one is under an older. */
    public void enterSchemaVersion(long version) {
        upgradeIfDue();
        append((state, now) -> state.schemaVersion() >= version
                ? Optional.empty()
                : Optional.of(new LogEntry(now, version, List.of())));
    }

    /** Returns the current view of a dedup window, for reporting its size and horizon. */
    public DedupWindow windowOf(LocalTable table, DedupWindowKind kind) {
        long version = cluster.schema().version();
        return stateMachine.read(
                state -> DedupWindow.of(table, kind, state, stateMachine.blockIdIndex(), version, stateMachine.now()));
    }

    /**
     * Counts a table's block IDs that match the filter, which is too slow to do under the log's lock. The returned
     * function gives the changes that clear them.
     */
    public Function<StoreState, List<StateChange>> prepareToClear(UUID table, BlockIdFilter filter) {
        ClearedIdCounter counter = new ClearedIdCounter(filter);
        Schema known = cluster.schema();
        stateMachine.read(state -> windowsOf(table, state, known)).forEach(window -> window.clear(counter));
        return state -> windowsOf(table, state, schemaFor(state)).stream()
                .flatMap(window -> window.clear(counter).stream())
                .toList();
    }

    /** Returns the table's dedup windows, or none if the table has been dropped. */
    private List<DedupWindow> windowsOf(UUID table, StoreState state, Schema schema) {
        return schema.findLocal(table).stream()
                .flatMap(found -> Arrays.stream(DedupWindowKind.values())
                        .map(kind -> DedupWindow.of(
                                found, kind, state, stateMachine.blockIdIndex(), schema.version(), expiryTime())))
                .toList();
    }

    /**
     * Appends changes that add no new file, unless the list is empty. The function may be called more than once, each
     * time with a newer state.
     */
    public void appendChanges(Function<StoreState, List<StateChange>> decision) {
        append((state, now) -> Optional.of(decision.apply(state))
                .filter(changes -> !changes.isEmpty())
                .map(changes -> new LogEntry(now, schemaFor(state).version(), changes)));
    }

    /** Appends an entry that adds no new file, unless the proposer declines. */
    public void append(ReplicatedStateMachine.Proposer proposer) {
        checkWritable();
        catchUp();
        AppendResult result = stateMachine.append(proposer);
        if (result instanceof AppendResult.Unknown unknown) {
            throw unknown.reason()
                    .withMessage(unknown.reason().message() + ". The change may or may not have been made");
        }
    }

    /**
     * Syncs new parts to this disk while they are pushed to the peers, and returns how many peers hold them.
     *
     * @param wantedPeers how many peers the quorum needs, and so must be waited for
     */
    public int syncAndReplicate(List<Part> written, int wantedPeers) throws IOException {
        IntSupplier copies = peers.startCopying(written, wantedPeers);
        files.sync(written);
        return copies.getAsInt();
    }
}
