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
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.TableStore;
import io.shardgate.parquet.ParquetWriter;
import io.shardgate.schema.BinaryStringGuard;
import io.shardgate.schema.LocalTable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Runs one merge at a time, and commits its output like any other new part. */
final class PartMerger {
    private final TableStore store;
    private final FencedCommitter committer;
    private final MergeControl control;

    PartMerger(TableStore store, String role, MergeControl control) {
        this.store = store;
        this.control = control;
        committer = store.newCommitter(role);
    }

    /** Runs a merge whose inputs the caller has claimed. */
    void mergeAndRelease(MergeTask task) throws IOException {
        try {
            if (merge(task)) {
                control.finished.increment();
            }
        } catch (IOException | RuntimeException failure) {
            if (!MergeControl.isStop(failure)) {
                control.failed.increment();
            }
            throw failure;
        } finally {
            control.claims.release(task.inputs());
        }
    }

    /**
     * Returns whether the output replaced the inputs. It does not if one of them has been merged elsewhere, dropped or
     * found damaged, if the columns have changed, or if the TTL that was applied no longer holds.
     */
    private synchronized boolean merge(MergeTask task) throws IOException {
        List<Part> inputs = task.inputs();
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
            output = write(task);
        }
        List<StateChange> changes = new ArrayList<>();
        inputs.forEach(input -> changes.add(0, new StateChange.RemovePart(input.name())));
        if (output.rows() > 0) {
            makeDurable(output);
            changes.add(new StateChange.AddPart(output));
        }
        AppendResult result = committer.commit((state, now) -> canCommit(task, state)
                ? Optional.of(new LogEntry(now, task.schema().version(), changes))
                : Optional.empty());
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

    private boolean canCommit(MergeTask task, StoreState state) {
        List<Part> active =
                state.table(task.table().id()).parts(task.inputs().get(0).name().partition());
        return Collections.indexOfSubList(active, task.inputs()) >= 0
                && store.schemaFor(state)
                        .findLocal(task.table().id())
                        .filter(now -> now.columns()
                                .history()
                                .admitsPartsWrittenAt(task.schema().version()))
                        .isPresent()
                && (task.expiryTime().isEmpty() || control.stillExpires(task.table(), state));
    }

    private void makeDurable(Part output) throws IOException {
        try {
            store.syncAndReplicate(List.of(output), 0);
        } catch (IOException unsynced) {
            store.files().discard(output);
            throw unsynced;
        }
    }

    private Part write(MergeTask task) throws IOException {
        LocalTable table = task.table();
        List<Part> inputs = task.inputs();
        Part first = inputs.get(0);
        int level =
                1 + inputs.stream().mapToInt(part -> part.name().level()).max().orElseThrow();
        List<BlockSource> runs = new ArrayList<>();
        try {
            for (List<Part> run : SortedRunPlanner.plan(inputs)) {
                runs.add(SortedRunReader.open(table, run, store.files().folder()));
            }
            MergingBlockSource merged = new MergingBlockSource(table, runs, () -> control.checkNotCancelled(table));
            ExpiringRows expiring = new ExpiringRows(task);
            Part output = store.files()
                    .write(
                            committer.newPartName(table.id(), first.name().partition(), level),
                            merged.fields(),
                            part -> copy(merged, expiring, part, task),
                            task.schema().version())
                    .withCommitTimes(new CommitTimeRange(
                            first.commitTimes().first(),
                            inputs.get(inputs.size() - 1).commitTimes().last()))
                    .withEpoch(inputs.stream().mapToInt(Part::epoch).max().orElseThrow());
            boolean keepsBounds = !table.ttl().isEmpty() && store.stateMachine().read(StoreState::isFormat2);
            return keepsBounds ? output.withTtlBounds(expiring.bounds()) : output;
        } finally {
            runs.forEach(BlockSource::close);
        }
    }

    private static void copy(BlockSource merged, ExpiringRows expiring, ParquetWriter part, MergeTask task)
            throws IOException {
        for (Block rows = merged.next(); rows != null; rows = merged.next()) {
            Block left = expiring.apply(rows);
            // The default of an added column can give bytes that no insert has seen.
            BinaryStringGuard.check(task.schema(), task.table().name(), left);
            task.table().columns().checkFits(left);
            part.append(left);
        }
    }
}
