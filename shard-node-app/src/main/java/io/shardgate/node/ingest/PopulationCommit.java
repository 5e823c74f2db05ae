package io.shardgate.node.ingest;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.AppendResult;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.Population;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Writes a view's result to parts, a block at a time, and adds them all in the entry that completes a
 * {@link Population}. A crash before that entry leaves files that no entry lists, as with any other commit.
 */
final class PopulationCommit implements AutoCloseable {
    /** This many parts still fit in one entry of the log. */
    private static final int MAX_PARTS = 8_000;

    private final TableStore store;
    private final FencedCommitter committer;
    private final TableWritePreparer preparer;
    private final Population population;
    private final Instant now;

    /** The written parts that no entry can list. */
    private final List<Part> uncommitted = new ArrayList<>();

    private int blocks;

    PopulationCommit(
            TableStore store,
            FencedCommitter committer,
            TableWritePreparer preparer,
            Population population,
            Instant now) {
        this.store = store;
        this.committer = committer;
        this.preparer = preparer;
        this.population = population;
        this.now = now;
        committer.begin();
    }

    void add(Block result) throws IOException {
        int before = uncommitted.size();
        write(preparer.preparePopulation(population.view(), result, blocks++, now));
        store.syncAndReplicate(List.copyOf(uncommitted.subList(before, uncommitted.size())), 0);
    }

    /** Whether the entry is still wanted: no other replica has been faster, and the tables have not changed. */
    boolean isWantedIn(StoreState state, Schema schema) {
        return population.isPendingIn(state) && tablesIn(schema).equals(tablesIn(preparer.schema()));
    }

    /** Appends the entry, unless it is no longer wanted. */
    void commit() {
        AppendResult result = committer.commit(this::propose);
        if (result != AppendResult.Known.DECLINED) {
            uncommitted.clear();
        }
        if (result instanceof AppendResult.Unknown unknown) {
            throw unknown.reason();
        }
    }

    @Override
    public void close() throws IOException {
        for (Part part : uncommitted) {
            store.files().discard(part);
        }
    }

    private Optional<LogEntry> propose(StoreState state, long firstTime) {
        Schema schema = store.schemaFor(state);
        if (!isWantedIn(state, schema)) {
            return Optional.empty();
        }
        // The commit times of a partition's parts must not overlap, so each part takes a microsecond of its own.
        long time = firstTime;
        int epoch = store.cluster().topology().settledEpoch();
        List<StateChange> changes = new ArrayList<>();
        for (Part part : uncommitted) {
            changes.add(new StateChange.AddPart(part.withEpoch(epoch).withCommitTimes(CommitTimeRange.at(time++))));
        }
        changes.add(new StateChange.Populated(population.source().id(), population.version()));
        return Optional.of(new LogEntry(time, schema.version(), changes));
    }

    private void write(TableWrite write) throws IOException {
        LocalTable table = write.table();
        for (PartitionRows rows : write.partitions()) {
            if (!table.storesRows() || rows.stored().rows() == 0) {
                continue;
            }
            if (uncommitted.size() == MAX_PARTS) {
                throw ErrorCode.LIMIT_EXCEEDED.exception(
                        "It would make more than " + MAX_PARTS + " parts on one shard. Give the view fewer partitions");
            }
            store.files().folder().checkRoomFor(rows.stored().byteSize());
            uncommitted.add(store.files()
                    .write(
                            committer.newPartName(table.id(), rows.partition(), 0),
                            rows.stored().fields(),
                            file -> GroupCommit.append(List.of(rows), table, file),
                            preparer.schema().version()));
        }
        for (TableWrite.Result next : write.viewResults()) {
            write(next.orThrow());
        }
    }

    /** Returns what the written parts depend on: the source's ID, and the view with all the views and tables below it. */
    private List<Object> tablesIn(Schema schema) {
        List<Object> tables = new ArrayList<>();
        schema.findLocal(population.source().name()).ifPresent(source -> tables.add(source.id()));
        ViewGraph graph = new ViewGraph(schema);
        for (TableName name : graph.reachedFrom(population.view().name())) {
            schema.findLocal(name).ifPresent(table -> tables.add(table.definition()));
            tables.addAll(graph.viewsOn(name));
        }
        return tables;
    }
}
