package io.shardgate.node.store;

import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.PartOrigin;
import io.shardgate.node.state.PartitionChange;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.schema.Schema;
import io.shardgate.schema.TableIds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/**
 * Keeps a table's detached parts through a TRUNCATE, as ClickHouse does. TRUNCATE only gives the table a new ID, so the
 * parts are then renamed to that ID, and each replica links their files. Whatever reads or changes a table's detached
 * parts must catch up and run this first.
 */
public final class DetachedPartHandover {
    private static final int PARTS_PER_ENTRY = 200;

    private DetachedPartHandover() {}

    public static void run(TableStore store) {
        while (store.stateMachine()
                .read(state -> mayBeDue(state, store.cluster().schema()))) {
            store.appendChanges(state -> next(state, store.schemaFor(state)));
        }
        // The store of the plain tables has no job that fetches missing parts, and so none that links them.
        if (store.peers().equals(PeerReplicas.NONE)) {
            try {
                store.files().linkMissing();
            } catch (IOException failure) {
                throw ShardgateException.of(failure);
            }
        }
    }

    /** Returns a table's detached parts, along with those that it has yet to be handed. */
    public static List<Part> detachedPartsOf(UUID table, StoreState state) {
        return state.tableIds().stream()
                .filter(id -> TableIds.areOfOneTable(id, table))
                .sorted()
                .flatMap(id -> state.table(id).detached().parts().stream())
                .toList();
    }

    /** Returns the ID to which the detached parts of a table that the schema no longer has must go, if there are any. */
    static Optional<UUID> heirOf(UUID former, StoreState state, Set<UUID> kept) {
        return kept.contains(former)
                        || state.table(former).detached().partitions().isEmpty()
                ? Optional.empty()
                : kept.stream().filter(id -> TableIds.areOfOneTable(id, former)).findAny();
    }

    /** A schema that is behind the log cannot tell. The entry is decided under a newer one. */
    private static boolean mayBeDue(StoreState state, Schema schema) {
        return schema.version() < state.schemaVersion() || !next(state, schema).isEmpty();
    }

    private static List<StateChange> next(StoreState state, Schema schema) {
        Set<UUID> kept = schema.keptIds();
        List<StateChange> changes = new ArrayList<>();
        for (UUID former : new TreeSet<>(state.tableIds())) {
            heirOf(former, state, kept)
                    .ifPresent(heir -> state.table(former).detached().parts().stream()
                            .limit(PARTS_PER_ENTRY)
                            .forEach(part -> changes.addAll(List.of(
                                    new StateChange.RemovePart(part.name()),
                                    new PartitionChange.AddDetached(renamed(part, heir))))));
            if (!changes.isEmpty()) {
                break;
            }
        }
        return changes;
    }

    private static Part renamed(Part part, UUID table) {
        PartName name = part.name();
        PartOrigin origin = part.attributes().origin();
        return new Part(
                new PartName(table, name.partition(), name.level(), name.committer(), name.commit(), name.sequence()),
                part.rows(),
                part.bytes(),
                part.heapBytes(),
                part.checksum(),
                part.schemaVersion(),
                part.commitTimes(),
                part.attributes()
                        .withOrigin(
                                origin == null
                                        ? new PartOrigin(0, List.of(), name)
                                        : new PartOrigin(origin.layout(), origin.columnIds(), name)));
    }
}
