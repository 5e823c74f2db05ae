package io.shardgate.node.merge;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.AppendResult;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.store.TableStore;
import io.shardgate.parquet.ParquetWriter;
import io.shardgate.schema.BinaryStringGuard;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs one merge at a time, and commits its output like any other new part. */
final class PartMerger {
    private final TableStore store;
    private final FencedCommitter committer;
    private final Consumer<LocalTable> checkNotCancelled;

    /** @param checkNotCancelled is called before each block, and ends the merge by throwing */
    PartMerger(TableStore store, String role, Consumer<LocalTable> checkNotCancelled) {
        this.store = store;
        this.checkNotCancelled = checkNotCancelled;
        committer = store.newCommitter(role);
    }

    /**
     * Merges the parts, and returns whether the output replaced them. It does not if an input has been merged
     * elsewhere, dropped or found damaged.
     *
     * @param schema a schema that is no older than any of the inputs
     * @param inputs adjacent parts of one partition, oldest first
     */
    synchronized boolean merge(Schema schema, LocalTable table, List<Part> inputs) throws IOException {
        store.checkWritable();
        store.files()
                .folder()
                .checkRoomFor(2 * inputs.stream().mapToLong(Part::bytes).sum());
        committer.begin();
        Part output;
        try (LocalParts.Pin ignored =
                store.localParts().pin(inputs.stream().map(Part::name).toList())) {
            // The inputs' checksums are verified again. Damage that got into the output would have a valid checksum
            // there, and would spread to every replica.
            if (!inputs.stream().allMatch(part -> store.files().verify(part, Instant.MAX))) {
                return false;
            }
            output = write(schema, table, inputs);
        }
        List<StateChange> changes = new ArrayList<>();
        inputs.forEach(input -> changes.add(0, new StateChange.RemovePart(input.name())));
        if (output.rows() > 0) {
            makeDurable(output);
            changes.add(new StateChange.AddPart(output));
        }
        AppendResult result = committer.commit((state, now) -> Collections.indexOfSubList(
                                state.table(table.id()).parts(output.name().partition()), inputs)
                        < 0
                ? Optional.empty()
                : Optional.of(new LogEntry(now, schema.version(), changes)));
        if (result instanceof AppendResult.Unknown unknown) {
            throw unknown.reason();
        }
        if (result == AppendResult.Known.DECLINED) {
            store.files().discard(output);
            // The peers' copies may hold rows that have just been deleted.
            committer.abandon();
        }
        return result == AppendResult.Known.COMMITTED;
    }

    private void makeDurable(Part output) throws IOException {
        try {
            store.syncAndReplicate(List.of(output), 0);
        } catch (IOException unsynced) {
            store.files().discard(output);
            throw unsynced;
        }
    }

    private Part write(Schema schema, LocalTable table, List<Part> inputs) throws IOException {
        Part first = inputs.get(0);
        int level =
                1 + inputs.stream().mapToInt(part -> part.name().level()).max().orElseThrow();
        List<BlockSource> runs = new ArrayList<>();
        try {
            for (List<Part> run : SortedRunPlanner.plan(inputs)) {
                runs.add(SortedRunReader.open(table, run, store.files().folder()));
            }
            MergingBlockSource merged = new MergingBlockSource(table, runs, () -> checkNotCancelled.accept(table));
            return store.files()
                    .write(
                            committer.newPartName(table.id(), first.name().partition(), level),
                            merged.fields(),
                            part -> copy(merged, part, schema, table),
                            schema.version())
                    .withCommitTimes(new CommitTimeRange(
                            first.commitTimes().first(),
                            inputs.get(inputs.size() - 1).commitTimes().last()))
                    .withEpoch(inputs.stream().mapToInt(Part::epoch).max().orElseThrow());
        } finally {
            runs.forEach(BlockSource::close);
        }
    }

    private static void copy(BlockSource merged, ParquetWriter part, Schema schema, LocalTable table)
            throws IOException {
        for (Block rows = merged.next(); rows != null; rows = merged.next()) {
            // The default of an added column can give bytes that no insert has seen.
            BinaryStringGuard.check(schema, table.name(), rows);
            part.append(rows);
        }
    }
}
