package io.shardgate.node.read;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.TableSource;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.TableStore;
import io.shardgate.query.context.Relation;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Opens a table on this replica for a query. The query sees every insert that was committed before it began, unless it
 * allows a stale read and the replica cannot catch up.
 */
public final class LocalTableSource implements TableSource {
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(5);

    private final NodeStores stores;
    private final int shard;
    private final PartRelationFactory relations = new PartRelationFactory();

    private record Pinned(List<Part> parts, long schemaVersion, LocalParts.Pin pin) {}

    public LocalTableSource(NodeStores stores, int shard) {
        this.stores = stores;
        this.shard = shard;
    }

    @Override
    public Relation open(Table addressed, Schema schema, Settings settings, Consumer<Runnable> onClose) {
        if (addressed instanceof DistributedTable distributed) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "Table " + addressed.name() + " is Distributed, and this is a shard node. Ask a gateway, or read "
                            + distributed.localTable() + " for this replica's rows");
        }
        LocalTable table = schema.storageOf(addressed.name());
        TableStore store = stores.of(table, schema);
        Pinned pinned;
        try {
            pinned = pinCurrent(store, table, Deadline.after(FETCH_TIMEOUT));
        } catch (ShardgateException behind) {
            if (!settings.get(SelectSettings.FALLBACK_TO_STALE_REPLICAS)) {
                throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception(
                        "This replica of " + table.name() + " cannot catch up. " + behind.message()
                                + ". To read what it has, set " + SelectSettings.FALLBACK_TO_STALE_REPLICAS.name()
                                + "=1",
                        behind);
            }
            pinned = pinStale(store, table, schema);
        }
        onClose.accept(pinned.pin()::close);
        if (pinned.schemaVersion() > schema.version()) {
            // A part may have columns that this definition of the table lacks.
            Schema newer = store.cluster().schemaAtLeast(pinned.schemaVersion());
            return open(newer.table(addressed.name()), newer, settings, onClose);
        }
        return relations.of(
                table,
                column -> addressed.columns().positionOf(column) >= 0,
                pinned.parts(),
                store.files().folder(),
                shard);
    }

    /**
     * Opens some of a table's current parts.
     *
     * @param wanted must select no part that is newer than the table's definition
     */
    public Relation openParts(TableStore store, LocalTable table, Predicate<Part> wanted, Consumer<Runnable> onClose) {
        Pinned pinned = pinCurrent(store, table, Deadline.after(FETCH_TIMEOUT));
        onClose.accept(pinned.pin()::close);
        return relations.of(
                table,
                column -> true,
                pinned.parts().stream().filter(wanted).toList(),
                store.files().folder(),
                shard);
    }

    /** Returns once this replica holds all that was committed to the table before the call. */
    public void sync(LocalTable table, Schema schema, Deadline deadline) {
        pinCurrent(stores.of(table, schema), table, deadline).pin().close();
    }

    private static Pinned pinCurrent(TableStore store, LocalTable table, Deadline deadline) {
        store.catchUp();
        while (true) {
            Pinned pinned = store.stateMachine()
                    .read(state -> pin(store, state.table(table.id()).parts(), state.schemaVersion()));
            boolean isComplete = false;
            try {
                Deadline wait = store.peers().liveCount() == 0 ? Deadline.after(Duration.ZERO) : deadline;
                if (!store.localParts().awaitFetched(pinned.parts(), wait)) {
                    throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception("It lacks "
                            + pinned.parts().stream()
                                    .filter(part -> !store.localParts().has(part.name()))
                                    .count()
                            + " parts. If no replica has them any more, SYSTEM RESTORE REPLICA gives them up");
                }
                // A part may be absent because it was merged away before it arrived, or has just been found damaged.
                // The loop then tries again with the parts that are active now.
                isComplete = pinned.parts().stream().allMatch(store.files()::verify);
                if (isComplete) {
                    return pinned;
                }
            } finally {
                if (!isComplete) {
                    pinned.pin().close();
                }
            }
        }
    }

    /** Pins the active parts that are on this disk, and the fallback parts of those that are missing. */
    private static Pinned pinStale(TableStore store, LocalTable table, Schema schema) {
        LocalParts localParts = store.localParts();
        Pinned pinned = store.stateMachine().read(state -> {
            List<Part> fallbacks = localParts.fallbackParts();
            List<Part> parts = state.table(table.id()).parts().stream()
                    .flatMap(part ->
                            localParts.has(part.name()) ? Stream.of(part) : part.ancestorsAmong(fallbacks).stream())
                    .filter(part -> part.schemaVersion() <= schema.version())
                    .toList();
            return pin(store, parts, schema.version());
        });
        try {
            return new Pinned(
                    pinned.parts().stream().filter(store.files()::verify).toList(), schema.version(), pinned.pin());
        } catch (ShardgateException unreadable) {
            pinned.pin().close();
            throw unreadable;
        }
    }

    private static Pinned pin(TableStore store, List<Part> parts, long schemaVersion) {
        return new Pinned(
                parts,
                schemaVersion,
                store.localParts().pin(parts.stream().map(Part::name).toList()));
    }
}
