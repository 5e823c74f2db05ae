package io.shardgate.node.ingest;

import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.store.NodeStores;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.schema.LocalTable;
import io.shardgate.settings.TableSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The pieces of one request, grouped by table, before they are queued for a commit. Each piece is prepared as it is
 * added, while its rows are still in the processor's cache, since a batch may have thousands.
 */
final class PendingBatch {
    private static final Duration MAX_DELAY = Duration.ofSeconds(1);

    private final NodeStores stores;
    private final TableWritePreparer preparer;
    private final List<PendingPiece> pieces = new ArrayList<>();
    private final List<TableWrite> withViews = new ArrayList<>();
    private final Map<TargetKey, Target> targets = new LinkedHashMap<>();

    /**
     * The batch's pieces for one table.
     *
     * @param table null if the pieces' table is dropped or detached
     * @param applied the source's applied sequence numbers when the batch arrived
     * @param unapplied the pieces that are not among those, and so need a commit
     */
    private record Target(
            @Nullable LocalTable table,
            boolean isReplicated,
            AppliedSequences applied,
            List<PendingPiece> unapplied,
            Set<String> partitions) {}

    private record TargetKey(@Nullable UUID table, boolean isReplicated) {}

    PendingBatch(NodeStores stores, TableWritePreparer preparer) {
        this.stores = stores;
        this.preparer = preparer;
    }

    /** Adds and prepares a piece. All pieces must come from the same source. */
    void add(PendingPiece pending) {
        pieces.add(pending);
        Target target = targetOf(pending);
        // A piece that has been applied is answered without running its views. Slow views may be the reason why the
        // sender stopped waiting and sent it again.
        if (target.applied().contains(pending.sequence)) {
            pending.complete(new PieceOutcome.AppliedBefore());
            return;
        }
        target.unapplied().add(pending);
        pending.prepare(preparer).filter(preparer::hasViews).ifPresent(withViews::add);
        for (PartitionRows partitionRows : pending.partitions()) {
            target.partitions().add(partitionRows.partition());
        }
    }

    void runViews() {
        preparer.runViews(withViews);
    }

    List<PendingPiece> pieces() {
        return pieces;
    }

    List<PendingPiece> unappliedReplicated() {
        return unapplied(true);
    }

    /** Includes the pieces whose table does not exist, since either store would refuse them in the same way. */
    List<PendingPiece> unappliedNonReplicated() {
        return unapplied(false);
    }

    private List<PendingPiece> unapplied(boolean ofReplicated) {
        List<PendingPiece> unapplied = new ArrayList<>();
        for (Target target : targets.values()) {
            if (target.isReplicated() == ofReplicated) {
                unapplied.addAll(target.unapplied());
            }
        }
        return unapplied;
    }

    /**
     * Returns how long the request should wait so that merges can catch up. The delay grows from nothing at
     * {@code parts_to_delay_insert} to a second at {@code parts_to_throw_insert}.
     */
    Duration backPressureDelay() {
        return targets.values().stream()
                .map(this::delayFor)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    private Target targetOf(PendingPiece pending) {
        LocalTable table = pending.piece.tableIn(preparer.schema()).orElse(null);
        boolean isReplicated = table != null && preparer.isReplicated(table, pending.piece.schemaVersion());
        UUID source = pending.batch.source;
        return targets.computeIfAbsent(new TargetKey(table == null ? null : table.id(), isReplicated), key -> {
            AppliedSequences applied = source == null || table == null
                    ? AppliedSequences.NONE
                    : stateMachineOf(isReplicated).read(state -> state.appliedSequences(source));
            return new Target(table, isReplicated, applied, new ArrayList<>(), new HashSet<>());
        });
    }

    private Duration delayFor(Target target) {
        LocalTable table = target.table();
        if (table == null || target.unapplied().isEmpty()) {
            return Duration.ZERO;
        }
        long parts = stateMachineOf(target.isReplicated())
                .read(state -> target.partitions().stream()
                        .mapToInt(id -> state.table(table.id()).parts(id).size())
                        .max()
                        .orElse(0));
        long from = table.settings().get(TableSettings.PARTS_TO_DELAY);
        long to = table.settings().get(TableSettings.PARTS_TO_THROW);
        return parts < from || parts >= to
                ? Duration.ZERO
                : MAX_DELAY.multipliedBy(parts - from + 1).dividedBy(to - from);
    }

    private ReplicatedStateMachine stateMachineOf(boolean isReplicated) {
        return (isReplicated ? stores.replicated() : stores.nonReplicated()).stateMachine();
    }
}
