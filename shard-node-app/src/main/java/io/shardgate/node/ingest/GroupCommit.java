package io.shardgate.node.ingest;

import static java.util.Objects.requireNonNull;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.AppendResult;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TtlBounds;
import io.shardgate.node.store.TableStore;
import io.shardgate.parquet.ParquetWriter;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ttl.TableTtl;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits the waiting pieces together, as one log entry with one new part for each table and partition. It plans the
 * entry, writes the parts, syncs and replicates them, and appends the entry. If another entry takes the position first,
 * it plans again and keeps the parts whose rows did not change.
 *
 * <p>A crash before the append leaves files that no entry lists. Readers never see them, and they are deleted after the
 * committer's next fence. A crash after the append loses only the answer. The sender then sends the pieces again, and
 * the source's {@code AppliedSequences} show that they are stored.
 */
final class GroupCommit {
    private static final Logger LOG = LoggerFactory.getLogger(GroupCommit.class);

    private final TableStore store;
    private final FencedCommitter committer;
    private final Function<Schema, TableWritePreparer> preparerForSchema;
    private final List<PendingPiece> waiting;
    private final Map<PlannedPart, Part> written = new HashMap<>();

    /** The written parts that have been synced to this disk and pushed to the peers. */
    private final Set<Part> durable = new HashSet<>();

    private final WriteFailures writeFailures = new WriteFailures();
    private int reachableCopies;
    private @Nullable CommitPlan plan;

    GroupCommit(
            TableStore store,
            FencedCommitter committer,
            Function<Schema, TableWritePreparer> preparerForSchema,
            List<PendingPiece> waiting) {
        this.store = store;
        this.committer = committer;
        this.preparerForSchema = preparerForSchema;
        this.waiting = waiting;
    }

    /** Returns the outcomes in the pieces' order. The last pieces have none if they did not fit into this entry. */
    Map<PendingPiece, PieceOutcome> run() {
        try {
            store.checkWritable();
            store.upgradeIfDue();
            committer.begin();
            reachableCopies = 1 + store.peers().liveCount();
            return commit();
        } catch (IOException | RuntimeException thrown) {
            ShardgateException failure = ShardgateException.of(thrown);
            if (failure.code() == ErrorCode.LOGICAL_ERROR) {
                LOG.error("A commit failed unexpectedly", failure);
            }
            discardUnused(List.of());
            // The planner stops at the piece that fills the entry, so only that piece can have made it too large.
            // Halving the group commits the pieces before it, and in the end refuses that piece alone.
            return failure.code() == ErrorCode.LIMIT_EXCEEDED && waiting.size() > 1
                    ? new GroupCommit(store, committer, preparerForSchema, waiting.subList(0, waiting.size() / 2)).run()
                    : sameOutcomeForAll(
                            failure.code() == ErrorCode.LIMIT_EXCEEDED
                                    ? new PieceOutcome.Refused(failure)
                                    : new PieceOutcome.Deferred(failure));
        }
    }

    private Map<PendingPiece, PieceOutcome> commit() throws IOException {
        while (true) {
            AppendResult result = committer.commit(this::proposeEntry);
            CommitPlan decided = requireNonNull(plan);
            if (result instanceof AppendResult.Unknown unknown) {
                return unknownOutcomes(decided, unknown.reason());
            }
            if (result == AppendResult.Known.COMMITTED || !decided.needsEntry()) {
                discardUnused(decided.plannedParts());
                decided.ignoredFailures().stream()
                        .findFirst()
                        .ifPresent(failure -> LOG.warn("Ignored as the insert asked: {}", failure.message()));
                return decided.outcomes();
            }
            writeAndSyncParts(decided);
        }
    }

    /**
     * Proposes the planned entry, after planning again if the state has moved on. It declines while some planned part
     * is not durable yet, because the caller holds the log's lock and files must not be written under it.
     */
    private Optional<LogEntry> proposeEntry(StoreState state, long now) {
        if (plan == null || !plan.isFor(state)) {
            plan = new CommitPlan(
                    state,
                    now,
                    preparerForSchema.apply(store.schemaFor(state)),
                    store,
                    reachableCopies,
                    writeFailures,
                    waiting);
        }
        return plan.needsEntry()
                        && plan.plannedParts().stream().map(written::get).allMatch(durable::contains)
                ? Optional.of(plan.entry(plannedPart -> requireNonNull(written.get(plannedPart))))
                : Optional.empty();
    }

    /**
     * Makes the plan's parts durable, so that its entry can be appended. This is where an acknowledgement waits for its
     * fsync and its quorum. If too few peers took the parts, the next plan defers the pieces that needed them.
     */
    private void writeAndSyncParts(CommitPlan decided) throws IOException {
        Map<UUID, LocalTable> tables = new HashMap<>();
        for (PlannedPart plannedPart : decided.plannedParts()) {
            if (!written.containsKey(plannedPart)) {
                writePart(
                        plannedPart,
                        tables.computeIfAbsent(plannedPart.table(), decided.schema()::localById),
                        decided.schema());
            }
        }
        if (plan == null) {
            return;
        }
        List<Part> parts = decided.plannedParts().stream()
                .map(written::get)
                .filter(durable::add)
                .toList();
        int copies = 1 + store.syncAndReplicate(parts, decided.requiredCopies() - 1);
        if (copies < decided.requiredCopies()) {
            reachableCopies = copies;
            plan = null;
        }
    }

    /** Writes one part. A failure cancels the plan, and the next plan leaves out the pieces that caused it. */
    private void writePart(PlannedPart plannedPart, LocalTable table, Schema schema) {
        List<Field> fields = plannedPart.inputs().get(0).stored().fields();
        try {
            Part part = store.files()
                    .write(
                            committer.newPartName(plannedPart.table(), plannedPart.partition(), 0),
                            fields,
                            file -> append(plannedPart.inputs(), table, file),
                            schema.version());
            written.put(plannedPart, withTtlBounds(part, plannedPart.inputs(), table.ttl()));
        } catch (IOException | RuntimeException failure) {
            plan = null;
            writeFailures.isolate(plannedPart.inputs(), ShardgateException.of(failure), partitionRows -> {
                ParquetWriter nowhere = new ParquetWriter(fields, OutputStream.nullOutputStream());
                append(List.of(partitionRows), table, nowhere);
                nowhere.finish();
            });
        }
    }

    private Part withTtlBounds(Part part, List<PartitionRows> inputs, TableTtl ttl) {
        if (ttl.isEmpty() || !store.stateMachine().read(StoreState::isFormat2)) {
            return part;
        }
        return ttl.dueTimesOfInserted(inputs.stream().map(PartitionRows::stored).toList())
                .map(due -> part.withTtlBounds(new TtlBounds(ttl.fingerprint(), due, 0)))
                .orElse(part);
    }

    static void append(List<PartitionRows> inputs, LocalTable table, ParquetWriter file) throws IOException {
        if (inputs.size() == 1 && inputs.get(0).isSorted()) {
            file.append(inputs.get(0).stored());
        } else {
            Block rows = Block.concat(inputs.stream().map(PartitionRows::stored).toList())
                    .dictionaryEncoded();
            file.append(rows, table.sortKey().orderOf(rows));
        }
    }

    /** Reports an append that got no answer. The files stay on disk until the log shows what became of the entry. */
    private static Map<PendingPiece, PieceOutcome> unknownOutcomes(CommitPlan decided, ShardgateException cause) {
        PieceOutcome unknown = new PieceOutcome.Unknown(ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(
                "The commit got no answer, so the rows may or may not be stored. " + cause.message(), cause));
        Map<PendingPiece, PieceOutcome> outcomes = new LinkedHashMap<>(decided.outcomes());
        outcomes.replaceAll((pending, planned) -> planned instanceof PieceOutcome.Failure ? planned : unknown);
        return outcomes;
    }

    private Map<PendingPiece, PieceOutcome> sameOutcomeForAll(PieceOutcome outcome) {
        Map<PendingPiece, PieceOutcome> outcomes = new LinkedHashMap<>();
        waiting.forEach(pending -> outcomes.put(pending, outcome));
        return outcomes;
    }

    private void discardUnused(List<PlannedPart> used) {
        used.forEach(written::remove);
        try {
            for (Part part : written.values()) {
                store.files().discard(part);
            }
        } catch (IOException failure) {
            LOG.warn("A part that was not committed stays until the next start", failure);
        }
    }
}
