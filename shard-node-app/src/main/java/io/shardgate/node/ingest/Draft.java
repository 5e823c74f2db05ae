package io.shardgate.node.ingest;

import io.shardgate.dedup.IdIndex;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.Mark;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.Span;
import io.shardgate.node.state.State;
import io.shardgate.node.window.Finding;
import io.shardgate.node.window.Probe;
import io.shardgate.node.window.TableWindows;
import io.shardgate.schema.LocalTable;
import io.shardgate.settings.TableSettings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** The changes of an entry, as pieces add to them. What a piece added can be taken back if it fails further down. */
final class Draft {
    /** Generous sizes in an entry, apart from the partition's ID. */
    private static final int ID_BYTES = 32;

    private static final int PART_BYTES = 100;

    private final State state;
    private final long expiryTime;
    private final IdIndex ids;
    private final long schemaVersion;
    private final Map<UUID, Mark> marks = new LinkedHashMap<>();
    private final Map<UUID, TableWindows> windows = new LinkedHashMap<>();
    private final Map<Place, List<Share>> shares = new LinkedHashMap<>();
    private final Map<UUID, Change.CountDuplicates> duplicates = new LinkedHashMap<>();
    private final Deque<Runnable> undo = new ArrayDeque<>();
    private int bytes;

    private record Place(UUID table, String partition) {}

    /** What one new part is made of. */
    record Recipe(UUID table, String partition, List<Share> shares) {}

    Draft(State state, IdIndex ids, long schemaVersion, long expiryTime) {
        this.ids = ids;
        this.schemaVersion = schemaVersion;
        this.state = state;
        this.expiryTime = expiryTime;
    }

    /** At least what the entry will take. */
    int bytes() {
        return bytes;
    }

    int savepoint() {
        return undo.size();
    }

    void rollBackTo(int savepoint) {
        while (undo.size() > savepoint) {
            undo.pop().run();
        }
    }

    Mark mark(UUID source) {
        return marks.getOrDefault(source, state.mark(source));
    }

    void setMark(UUID source, Mark mark) {
        if (marks.put(source, mark) == null) {
            bytes += ID_BYTES + 2 * Long.BYTES * mark.ranges();
        }
    }

    /** What the table's windows say. A new ID is recorded. */
    Finding findOrRecord(LocalTable table, Probe probe) {
        TableWindows own = windows.computeIfAbsent(
                table.id(), id -> new TableWindows(table, state, ids, schemaVersion, expiryTime));
        if (!own.counts(probe)) {
            return Finding.NEW;
        }
        Finding finding = own.find(probe);
        if (finding == Finding.NEW) {
            undo.push(own.record(probe));
            bytes += ID_BYTES + probe.id().partition().length();
        }
        return finding;
    }

    void store(LocalTable table, Share share) {
        int parts = state.table(table.id()).parts(share.partition()).size();
        if (parts >= table.settings().get(TableSettings.PARTS_TO_THROW)) {
            throw ErrorCode.TOO_MANY_PARTS.exception(
                    "Partition " + share.partition() + " of " + table.name() + " has " + parts
                            + " parts, which is the limit (parts_to_throw_insert). Merges are not keeping up; try again later");
        }
        List<Share> together =
                shares.computeIfAbsent(new Place(table.id(), share.partition()), place -> new ArrayList<>());
        bytes += together.isEmpty() ? PART_BYTES + share.partition().length() : 0;
        together.add(share);
        undo.push(() -> together.remove(together.size() - 1));
    }

    void countDuplicate(LocalTable table, int conflicts) {
        Change.CountDuplicates before = duplicates.get(table.id());
        duplicates.put(
                table.id(),
                before == null
                        ? new Change.CountDuplicates(table.id(), 1, conflicts)
                        : new Change.CountDuplicates(
                                table.id(), before.duplicates() + 1, before.conflicts() + conflicts));
        undo.push(() -> duplicates.compute(table.id(), (id, after) -> before));
    }

    List<Recipe> recipes() {
        return shares.entrySet().stream()
                .filter(place -> !place.getValue().isEmpty())
                .map(place -> new Recipe(place.getKey().table(), place.getKey().partition(), place.getValue()))
                .toList();
    }

    List<Change> changes(long time, Function<Recipe, Part> written) {
        List<Change> changes = new ArrayList<>(duplicates.values());
        marks.forEach((source, mark) -> changes.add(new Change.SetMark(source, mark)));
        windows.values().forEach(table -> changes.addAll(table.changes()));
        recipes()
                .forEach(recipe ->
                        changes.add(new Change.AddPart(written.apply(recipe).withSpan(Span.at(time)))));
        return changes;
    }
}
