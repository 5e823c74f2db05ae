package io.shardgate.node.ingest;

import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.store.NodeStores;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.schema.LocalTable;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.TableName;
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
    private final Map<TableName, Target> targets = new LinkedHashMap<>();

    /**
     * The batch's pieces for one table.
     *
     * @param table null if no table has that name
     * @param applied the source's applied sequence numbers when the batch arrived
     * @param unapplied the pieces that are not among those, and so need a commit
     */
    private record Target(
            @Nullable LocalTable table,
            AppliedSequences applied,
            List<PendingPiece> unapplied,
            Set<String> partitions) {}

    PendingBatch(NodeStores stores, TableWritePreparer preparer) {
        this.stores = stores;
        this.preparer = preparer;
    }

    /** Adds and prepares a piece. All pieces must come from the same source. */
    void add(PendingPiece pending) {
        pieces.add(pending);
        Target target = targets.computeIfAbsent(pending.piece.table(), name -> targetOf(name, pending.batch.source));
        // A piece that has been applied is answered without running its views. Slow views may be the reason why the
        // sender stopped waiting and sent it again.
        if (target.applied().contains(pending.sequence)) {
            pending.complete(new PieceOutcome.AppliedBefore());
            return;
        }
        target.unapplied().add(pending);
        pending.prepare(preparer)
                .filter(write -> preparer.hasViews(write.table()))
                .ifPresent(withViews::add);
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
            if ((target.table() != null && preparer.isReplicated(target.table())) == ofReplicated) {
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

    private Target targetOf(TableName name, @Nullable UUID source) {
        LocalTable table = preparer.schema().findLocal(name).orElse(null);
        AppliedSequences applied = table == null || source == null
                ? AppliedSequences.NONE
                : stateMachineOf(table).read(state -> state.appliedSequences(source));
        return new Target(table, applied, new ArrayList<>(), new HashSet<>());
    }

    private Duration delayFor(Target target) {
        LocalTable table = target.table();
        if (table == null || target.unapplied().isEmpty()) {
            return Duration.ZERO;
        }
        long parts = stateMachineOf(table)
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

    private ReplicatedStateMachine stateMachineOf(LocalTable table) {
        return stores.of(table, preparer.schema()).stateMachine();
    }
}
