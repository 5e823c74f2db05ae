package io.shardgate.node.mutation;

import io.shardgate.block.Block;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.MutationWait;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.TypeCheck;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Reads a table's parts, the detached ones too, for a value that does not fit its {@link TypeCheck}. It first gets the
 * check's schema version into the log. Every later entry is then decided under the check, so the parts that are read
 * here and those that are written later together have every value.
 */
record StoredValueCheck(TableStore store, LocalTable table) {
    private static final Duration FETCH_TIMEOUT = Duration.ofMinutes(5);

    private record Pinned(List<Part> parts, LocalParts.Pin pin) {}

    /** Throws if a value does not fit, or if it cannot tell. It does nothing if the check has been ended. */
    void run() throws IOException {
        TypeCheck check = table.columns().history().check();
        if (check == null || !table.storesRows()) {
            return;
        }
        store.enterSchemaVersion(check.since());
        // The parts that a mutation is writing have values that the table does not have yet.
        MutationWait.untilAllHaveEnded(store, table, Long.MAX_VALUE, Deadline.NEVER);
        Set<PartName> checked = new HashSet<>();
        while (true) {
            Pinned pinned = store.stateMachine().read(state -> pinUnchecked(state, checked));
            try (LocalParts.Pin ignored = pinned.pin()) {
                if (!store.localParts().awaitFetched(pinned.parts(), Deadline.after(FETCH_TIMEOUT))) {
                    throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception("This replica lacks some parts of " + table.name()
                            + ". If no replica has them any more, SYSTEM RESTORE REPLICA gives them up");
                }
                // A part that is absent has been merged away or found damaged. The next round has what replaces it.
                for (Part part : pinned.parts()) {
                    if (store.files().verify(part)) {
                        verify(part, check);
                        checked.add(part.name());
                    }
                }
            }
            if (pinned.parts().stream().allMatch(part -> checked.contains(part.name()))) {
                return;
            }
        }
    }

    private Pinned pinUnchecked(StoreState state, Set<PartName> checked) {
        List<Part> parts = state.table(table.id()).allParts().stream()
                .filter(part -> !checked.contains(part.name()))
                .toList();
        return new Pinned(
                parts, store.localParts().pin(parts.stream().map(Part::name).toList()));
    }

    private void verify(Part part, TypeCheck check) throws IOException {
        // The ALTER finds out by itself that its check has ended, so the rest need not be read.
        LocalTable current = store.cluster().schemaAtLeast(part.schemaVersion()).localById(table.id());
        if (!check.equals(current.columns().history().check())) {
            return;
        }
        Set<String> columns = check.inputsIn(current.columns());
        try (PartRowReader rows =
                PartRowReader.open(current, part, store.files().folder(), columns)) {
            String place = "partition " + part.name().partition() + " of " + current.name();
            check.verifyIsRepeatable(rows.layout(), current.columns(), place);
            for (Block block = rows.next(); block != null; block = rows.next()) {
                check.verify(block, current.columns(), place);
            }
        }
    }
}
