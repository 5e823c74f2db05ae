package io.shardgate.node.ingest;

import static java.util.Objects.requireNonNull;

import io.shardgate.data.Field;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Entry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.State;
import io.shardgate.node.state.Verdict;
import io.shardgate.node.state.Writer;
import io.shardgate.node.store.Store;
import io.shardgate.parquet.ParquetWriter;
import io.shardgate.rows.JoinedRows;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.wire.Outcome;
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
 * Takes waiting pieces into the log, as one entry with one part for each table and partition: plan, write the parts,
 * copy them, append. If another entry gets in first, it plans again and keeps the parts that did not change.
 *
 * <p>A crash before the append leaves files that no entry lists; they are hidden, and die with the writer's next fence.
 * A crash after it loses only the answer, and the mark then answers the resend.
 */
final class Commit {
    private static final Logger LOG = LoggerFactory.getLogger(Commit.class);

    private final Store store;
    private final Writer writer;
    private final Function<Schema, Inflows> inflows;
    private final List<Arrival> waiting;
    private final Map<Draft.Recipe, Part> written = new HashMap<>();

    /** Those of the written parts that have been synced, and offered to the peers. */
    private final Set<Part> secured = new HashSet<>();

    private final Unwritable unwritable = new Unwritable();
    private int reachableCopies;
    private @Nullable Plan plan;

    Commit(Store store, Writer writer, Function<Schema, Inflows> inflows, List<Arrival> waiting) {
        this.store = store;
        this.writer = writer;
        this.inflows = inflows;
        this.waiting = waiting;
    }

    /** Outcomes for the first of the pieces, or all. */
    Map<Arrival, Outcome> run() {
        try {
            store.checkWritable();
            store.upgradeIfDue();
            writer.begin();
            reachableCopies = 1 + store.peers().alive();
            return commit();
        } catch (IOException | RuntimeException thrown) {
            ShardgateException failure = ShardgateException.of(thrown);
            if (failure.code() == ErrorCode.LOGICAL_ERROR) {
                LOG.error("A commit failed unexpectedly", failure);
            }
            discardUnused(List.of());
            // An entry that is too large is so by its last piece, and the next commit may do without that.
            return failure.code() == ErrorCode.LIMIT_EXCEEDED && waiting.size() > 1
                    ? new Commit(store, writer, inflows, waiting.subList(0, waiting.size() / 2)).run()
                    : allWith(
                            failure.code() == ErrorCode.LIMIT_EXCEEDED
                                    ? new Outcome.Refused(failure)
                                    : new Outcome.Deferred(failure));
        }
    }

    private Map<Arrival, Outcome> commit() throws IOException {
        while (true) {
            Verdict verdict = writer.commit(this::entryFor);
            Plan decided = requireNonNull(plan);
            if (verdict instanceof Verdict.Unknown unknown) {
                return inDoubt(decided, unknown.reason());
            }
            if (verdict == Verdict.Known.COMMITTED || !decided.needsEntry()) {
                discardUnused(decided.recipes());
                decided.ignoredFailures().stream()
                        .findFirst()
                        .ifPresent(failure -> LOG.warn("Ignored as the insert asked: {}", failure.message()));
                return decided.outcomes();
            }
            write(decided);
        }
    }

    /** Declines while the plan needs parts that are not on disk: files are not written while the log's turn is held. */
    private Optional<Entry> entryFor(State state, long now) {
        if (plan == null || !plan.isFor(state)) {
            plan = new Plan(
                    state, now, inflows.apply(store.schemaFor(state)), store, reachableCopies, unwritable, waiting);
        }
        return plan.needsEntry() && plan.recipes().stream().map(written::get).allMatch(secured::contains)
                ? Optional.of(plan.entry(recipe -> requireNonNull(written.get(recipe))))
                : Optional.empty();
    }

    private void write(Plan decided) throws IOException {
        Map<UUID, LocalTable> tables = new HashMap<>();
        for (Draft.Recipe recipe : decided.recipes()) {
            if (!written.containsKey(recipe)) {
                write(recipe, tables.computeIfAbsent(recipe.table(), decided.schema()::localById), decided.schema());
            }
        }
        if (plan == null) {
            return;
        }
        List<Part> parts = decided.recipes().stream()
                .map(written::get)
                .filter(secured::add)
                .toList();
        int copies = 1 + store.secure(parts, decided.neededCopies() - 1);
        if (copies < decided.neededCopies()) {
            reachableCopies = copies;
            plan = null;
        }
    }

    /** If the part cannot be written, the plan is void, and the next leaves out the pieces that are to blame. */
    private void write(Draft.Recipe recipe, LocalTable table, Schema schema) {
        List<Field> fields = recipe.shares().get(0).stored().fields();
        try {
            written.put(
                    recipe,
                    store.files()
                            .write(
                                    writer.name(recipe.table(), recipe.partition(), 0),
                                    fields,
                                    file -> append(recipe.shares(), table, file),
                                    schema.version()));
        } catch (IOException | RuntimeException failure) {
            plan = null;
            unwritable.narrowDown(recipe.shares(), ShardgateException.of(failure), share -> {
                ParquetWriter nowhere = new ParquetWriter(fields, OutputStream.nullOutputStream());
                append(List.of(share), table, nowhere);
                nowhere.finish();
            });
        }
    }

    private static void append(List<Share> shares, LocalTable table, ParquetWriter file) throws IOException {
        if (shares.size() == 1 && shares.get(0).isSorted()) {
            file.append(shares.get(0).stored());
        } else {
            JoinedRows rows = new JoinedRows(shares.stream().map(Share::stored).toList());
            file.append(rows, table.sortKey().orderOf(rows));
        }
    }

    /** Nothing is deleted in doubt: the files stay, hidden, until the log says what became of the entry. */
    private static Map<Arrival, Outcome> inDoubt(Plan decided, ShardgateException cause) {
        Outcome unknown = new Outcome.Unknown(ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(
                "The commit got no answer, so the rows may or may not be stored. " + cause.message(), cause));
        Map<Arrival, Outcome> outcomes = new LinkedHashMap<>(decided.outcomes());
        outcomes.replaceAll((arrival, planned) -> planned instanceof Outcome.Failure ? planned : unknown);
        return outcomes;
    }

    private Map<Arrival, Outcome> allWith(Outcome outcome) {
        Map<Arrival, Outcome> outcomes = new LinkedHashMap<>();
        waiting.forEach(arrival -> outcomes.put(arrival, outcome));
        return outcomes;
    }

    private void discardUnused(List<Draft.Recipe> used) {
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
