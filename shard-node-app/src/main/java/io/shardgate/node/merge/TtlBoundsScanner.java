package io.shardgate.node.merge;

import io.shardgate.node.part.LocalParts;
import io.shardgate.node.part.PartDueTimes;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.TtlBounds;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ttl.DueTimes;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Finds and records the TTL bounds of parts that lack them, by reading only the columns that the TTL needs. Those are
 * the parts that are older than the TTL, or that a mutation or another table has written.
 */
final class TtlBoundsScanner {
    /** One entry records the bounds of at most this many parts, or of about this many rows. */
    private static final int MAX_PARTS = 200;

    private static final long MAX_ROWS = 50_000_000;

    private final TableStore store;
    private final MergeControl control;

    TtlBoundsScanner(TableStore store, MergeControl control) {
        this.store = store;
        this.control = control;
    }

    /** Scans the first of these parts, and returns whether it has recorded any bounds. */
    boolean scanSome(Schema schema, LocalTable table, List<Part> parts, Instant now) {
        List<Part> claimed = new ArrayList<>();
        List<StateChange.SetTtlBounds> found = new ArrayList<>();
        try {
            long rows = 0;
            for (Part part : parts) {
                // The claim keeps a merge from being declined because its input's bounds have changed.
                if (claimed.size() < MAX_PARTS && rows < MAX_ROWS && control.claims.tryClaim(List.of(part))) {
                    claimed.add(part);
                    rows += part.rows();
                    scan(table, part)
                            .ifPresent(due -> found.add(new StateChange.SetTtlBounds(
                                    part.name(),
                                    new TtlBounds(table.ttl().fingerprint(), due, restsFrom(part, due, schema, now)))));
                }
            }
            store.appendChanges(state -> found.stream()
                    .filter(set -> state.table(table.id()).find(set.part()).isPresent())
                    .map(StateChange.class::cast)
                    .toList());
        } finally {
            control.claims.release(claimed);
        }
        return !found.isEmpty();
    }

    /**
     * A part that is overdue waits for one timeout, unless it is new. Either a mutation has just rewritten it, or the TTL
     * was changed with {@code materialize_ttl_after_modify = 0}, which asks for no rewriting now.
     */
    private static long restsFrom(Part part, DueTimes due, Schema schema, Instant now) {
        boolean isNew = part.name().level() == 0 && part.schemaVersion() == schema.version();
        return due.isAnyDue(now) && !isNew ? now.getEpochSecond() : 0;
    }

    private Optional<DueTimes> scan(LocalTable table, Part part) {
        try (LocalParts.Pin ignored = store.localParts().pin(List.of(part.name()))) {
            return store.files().verify(part)
                    ? Optional.of(PartDueTimes.read(
                            table, part, store.files().folder(), () -> control.checkNotCancelled(table)))
                    : Optional.empty();
        } catch (IOException | RuntimeException failure) {
            control.backOff(table, List.of(part), failure);
            return Optional.empty();
        }
    }
}
