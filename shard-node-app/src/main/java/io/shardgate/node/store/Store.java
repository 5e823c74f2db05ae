package io.shardgate.node.store;

import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.part.Holdings;
import io.shardgate.node.part.PartFiles;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.Clearing;
import io.shardgate.node.state.Entry;
import io.shardgate.node.state.Ledger;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.State;
import io.shardgate.node.state.Verdict;
import io.shardgate.node.state.Writer;
import io.shardgate.node.window.ClearingCount;
import io.shardgate.node.window.WindowView;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.WindowKind;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntSupplier;

/** The tables that share one log: that log's ledger, their files on this node, and the replicas that share them. */
public record Store(String name, Ledger ledger, PartFiles files, Peers peers, ClusterView cluster, UUID folder) {
    public Holdings holdings() {
        return files.holdings();
    }

    public Writer newWriter(String role) {
        return new Writer(ledger, folder, role);
    }

    /** Why nothing can be committed now, if that is so. */
    public Optional<ShardgateException> whyReadOnly() {
        return peers.outage()
                .or(ledger::fault)
                .map(cause ->
                        ErrorCode.TABLE_IS_READ_ONLY.exception("This replica is read-only. " + cause.message(), cause));
    }

    public void checkWritable() {
        Optional<ShardgateException> reason = whyReadOnly();
        if (reason.isPresent()) {
            throw reason.get();
        }
    }

    /** Applies every entry committed so far. Nothing is taken from a ZooKeeper that has not proved to be the cluster's. */
    public void catchUp() {
        Optional<ShardgateException> outage = peers.outage();
        if (outage.isPresent()) {
            throw outage.get();
        }
        ledger.catchUp();
    }

    /** The time by which things expire, in microseconds. Nothing does before this node's clock has been checked. */
    public long expiryTime() {
        return cluster.hasJoined() ? ledger.now() : 0;
    }

    /** A schema that is no older than any entry of the state. */
    public Schema schemaFor(State state) {
        return cluster.schemaAtLeast(state.schemaVersion());
    }

    /** Begins format 2 in this log, if the cluster has and the log has not. */
    public void upgradeIfDue() {
        if (cluster.schema().isUpgraded() && !ledger.read(State::isUpgraded)) {
            change(state -> state.isUpgraded() ? List.of() : List.of(new Change.Upgrade()));
        }
    }

    /** A window as it is now, for its size and horizon. */
    public WindowView windowOf(LocalTable table, WindowKind kind) {
        long version = cluster.schema().version();
        return ledger.read(state -> WindowView.of(table, kind, state, ledger.ids(), version, ledger.now()));
    }

    /** Counts a table's block IDs that a clearing covers. What it returns gives the changes that clear them. */
    public Function<State, List<Change>> prepareToClear(UUID table, Clearing clearing) {
        ClearingCount count = new ClearingCount(clearing);
        Schema known = cluster.schema();
        ledger.read(state -> windowsOf(table, state, known)).forEach(window -> window.clear(count));
        return state -> windowsOf(table, state, schemaFor(state)).stream()
                .flatMap(window -> window.clear(count).stream())
                .toList();
    }

    /** None, if the table is gone. */
    private List<WindowView> windowsOf(UUID table, State state, Schema schema) {
        return schema.findLocal(table).stream()
                .flatMap(found -> Arrays.stream(WindowKind.values())
                        .map(kind -> WindowView.of(found, kind, state, ledger.ids(), schema.version(), expiryTime())))
                .toList();
    }

    /** Appends changes that add no new file, unless there are none. They must be safe to decide on again. */
    public void change(Function<State, List<Change>> decision) {
        checkWritable();
        catchUp();
        Verdict verdict = ledger.append((state, now) -> Optional.of(decision.apply(state))
                .filter(changes -> !changes.isEmpty())
                .map(changes -> new Entry(now, schemaFor(state).version(), changes)));
        if (verdict instanceof Verdict.Unknown unknown) {
            throw unknown.reason()
                    .withMessage(unknown.reason().message() + ". The change may or may not have been made");
        }
    }

    /**
     * Syncs new parts here while they are copied to the peers, and returns how many peers hold them.
     *
     * @param wantedPeers how many are worth a long wait
     */
    public int secure(List<Part> written, int wantedPeers) throws IOException {
        IntSupplier copies = peers.startCopying(written, wantedPeers);
        files.sync(written);
        return copies.getAsInt();
    }
}
