package io.shardgate.node.merge;

import io.shardgate.data.BlockSource;
import io.shardgate.node.part.Holdings;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.Entry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.Span;
import io.shardgate.node.state.Verdict;
import io.shardgate.node.state.Writer;
import io.shardgate.node.store.Store;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Merges parts, one merge at a time, and publishes the output like any new part. */
final class Merger {
    private final Store store;
    private final Writer writer;

    private final BooleanSupplier isClosing;

    Merger(Store store, String role, BooleanSupplier isClosing) {
        this.store = store;

        this.isClosing = isClosing;
        writer = store.newWriter(role);
    }

    /**
     * Whether the inputs were replaced. They are not if one has been merged elsewhere, dropped or found damaged.
     *
     * @param schema no older than any of the inputs
     * @param inputs neighbours in one partition, oldest first
     */
    synchronized boolean merge(Schema schema, LocalTable table, List<Part> inputs) throws IOException {
        store.checkWritable();
        store.files()
                .folder()
                .checkRoomFor(2 * inputs.stream().mapToLong(Part::bytes).sum());
        writer.begin();
        Part output;
        try (Holdings.Pin ignored =
                store.holdings().pin(inputs.stream().map(Part::name).toList())) {
            // Read afresh: damage that got into the output would have a sound checksum there, on every replica.
            if (!inputs.stream().allMatch(part -> store.files().isSound(part, Instant.MAX))) {
                return false;
            }
            output = write(schema, table, inputs);
        }
        List<Change> changes = new ArrayList<>();
        inputs.forEach(input -> changes.add(0, new Change.RemovePart(input.name())));
        if (output.rows() > 0) {
            secure(output);
            changes.add(new Change.AddPart(output));
        }
        Verdict verdict = writer.commit((state, now) -> Collections.indexOfSubList(
                                state.table(table.id()).parts(output.name().partition()), inputs)
                        < 0
                ? Optional.empty()
                : Optional.of(new Entry(now, schema.version(), changes)));
        if (verdict instanceof Verdict.Unknown unknown) {
            throw unknown.reason();
        }
        if (verdict == Verdict.Known.DECLINED) {
            store.files().discard(output);
        }
        return verdict == Verdict.Known.COMMITTED;
    }

    private void secure(Part output) throws IOException {
        try {
            store.secure(List.of(output), 0);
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
            for (List<Part> run : Runs.of(inputs)) {
                runs.add(Run.open(table, run, store.files().folder()));
            }
            MergedRows merged = new MergedRows(table, runs, isClosing);
            return store.files()
                    .write(
                            writer.name(table.id(), first.name().partition(), level),
                            merged.fields(),
                            part -> part.appendAll(merged),
                            schema.version())
                    .withSpan(new Span(
                            first.span().first(),
                            inputs.get(inputs.size() - 1).span().last()));
        } finally {
            runs.forEach(BlockSource::close);
        }
    }
}
