package io.shardgate.node.read;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The parts that a table had at one point of its log, which stay on this disk until this is closed. Their checksums have
 * not been verified.
 *
 * @param schemaVersion a version that is no older than any of the parts
 * @param isStale whether parts are left out that this replica lacks
 * @param mayLackParts whether any part of the store was still to be fetched at that point
 */
record PinnedParts(List<Part> parts, long schemaVersion, boolean isStale, boolean mayLackParts, LocalParts.Pin pin)
        implements AutoCloseable {
    /** Pins all that was committed to the table before the call, and throws if this replica cannot get it in time. */
    static PinnedParts current(TableStore store, LocalTable table, Deadline deadline) {
        store.catchUp();
        while (true) {
            PinnedParts pinned = store.stateMachine()
                    .read(state -> pin(store, state.table(table.id()).parts(), state.schemaVersion(), false));
            if (!pinned.mayLackParts) {
                return pinned;
            }
            boolean isComplete = false;
            try {
                Deadline wait = store.peers().liveCount() == 0 ? Deadline.after(Duration.ZERO) : deadline;
                if (!store.localParts().awaitFetched(pinned.parts, wait)) {
                    throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception("It lacks " + pinned.countAbsent(store)
                            + " parts. If no replica has them any more, SYSTEM RESTORE REPLICA gives them up");
                }
                // A part may be absent because it was merged away before it arrived. The loop then tries again with the
                // parts that are active now.
                isComplete = pinned.countAbsent(store) == 0;
                if (isComplete) {
                    return pinned;
                }
            } finally {
                if (!isComplete) {
                    pinned.close();
                }
            }
        }
    }

    /** Pins the active parts that are on this disk, and the fallback parts of those that are missing. */
    static PinnedParts stale(TableStore store, LocalTable table, long schemaVersion) {
        LocalParts localParts = store.localParts();
        return store.stateMachine().read(state -> {
            List<Part> fallbacks = localParts.fallbackParts();
            List<Part> parts = state.table(table.id()).parts().stream()
                    .flatMap(part ->
                            localParts.has(part.name()) ? Stream.of(part) : part.ancestorsAmong(fallbacks).stream())
                    .filter(part -> part.schemaVersion() <= schemaVersion)
                    .toList();
            return pin(store, parts, schemaVersion, true);
        });
    }

    @Override
    public void close() {
        pin.close();
    }

    private long countAbsent(TableStore store) {
        return parts.stream()
                .filter(part -> !store.localParts().has(part.name()))
                .count();
    }

    private static PinnedParts pin(TableStore store, List<Part> parts, long schemaVersion, boolean isStale) {
        return new PinnedParts(
                parts,
                schemaVersion,
                isStale,
                !store.localParts().missing().isEmpty(),
                store.localParts().pinParts(parts));
    }
}
