package io.shardgate.node.read;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.TableSource;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.TableStore;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Opens a table on this replica for a query. The query sees every insert that was committed before it began, unless it
 * allows a stale read and the replica cannot catch up. It touches no file of a part that its conditions rule out.
 */
public final class LocalTableSource implements TableSource {
    private static final Duration FETCH_TIMEOUT = Duration.ofSeconds(5);

    private final NodeStores stores;
    private final int shard;
    private final PartLayouts layouts = new PartLayouts();
    private final PartPruner pruner = new PartPruner(layouts);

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
        Selector selector = new Selector(
                store, table, () -> pin(store, table, schema, settings), UnaryOperator.identity(), onClose);
        if (selector.pinned.schemaVersion() > schema.version()) {
            // A part may have columns that this definition of the table lacks.
            Schema newer = store.cluster().schemaAtLeast(selector.pinned.schemaVersion());
            return open(newer.table(addressed.name()), newer, settings, onClose);
        }
        // The columns that the addressed table lacks can be named, but * leaves them out.
        List<ColumnDefinition> columns = table.columns().storedDefinitions().stream()
                .map(column -> addressed.columns().positionOf(column.name()) >= 0
                        ? column
                        : column.withExpression(ColumnDefinition.Kind.MATERIALIZED, column.expression()))
                .toList();
        return new Relation.Parts(columns, selector, shard, Relation.MergeRule.of(table));
    }

    /**
     * Opens some of a table's current parts.
     *
     * @param wanted must select no part that is newer than the table's definition
     */
    public Relation openParts(TableStore store, LocalTable table, Predicate<Part> wanted, Consumer<Runnable> onClose) {
        Selector selector = new Selector(
                store,
                table,
                () -> PinnedParts.current(store, table, Deadline.after(FETCH_TIMEOUT)),
                parts -> parts.stream().filter(wanted).toList(),
                onClose);
        return new Relation.Parts(table.columns().storedDefinitions(), selector, shard, Relation.MergeRule.of(table));
    }

    /** Returns once this replica holds all that was committed to the table before the call. */
    public void sync(LocalTable table, Schema schema, Deadline deadline) {
        TableStore store = stores.of(table, schema);
        boolean isIntact = false;
        while (!isIntact) {
            try (PinnedParts pinned = PinnedParts.current(store, table, deadline)) {
                isIntact = pinned.parts().stream().allMatch(store.files()::verify);
            }
        }
    }

    private static PinnedParts pin(TableStore store, LocalTable table, Schema schema, Settings settings) {
        try {
            return PinnedParts.current(store, table, Deadline.after(FETCH_TIMEOUT));
        } catch (ShardgateException behind) {
            if (!settings.get(SelectSettings.FALLBACK_TO_STALE_REPLICAS)) {
                throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception(
                        "This replica of " + table.name() + " cannot catch up. " + behind.message()
                                + ". To read what it has, set " + SelectSettings.FALLBACK_TO_STALE_REPLICAS.name()
                                + "=1",
                        behind);
            }
            return PinnedParts.stale(store, table, schema.version());
        }
    }

    /** Gives each of a query's scans the parts that it needs, once those have passed their checksums. */
    private final class Selector implements Relation.PartSelector {
        private final TableStore store;
        private final LocalTable table;
        private final Supplier<PinnedParts> pinning;
        private final UnaryOperator<List<Part>> wanted;
        private final Consumer<Runnable> onClose;
        private PinnedParts pinned;

        Selector(
                TableStore store,
                LocalTable table,
                Supplier<PinnedParts> pinning,
                UnaryOperator<List<Part>> wanted,
                Consumer<Runnable> onClose) {
            this.store = store;
            this.table = table;
            this.pinning = pinning;
            this.wanted = wanted;
            this.onClose = onClose;
            pinned = pinning.get();
            onClose.accept(pinned::close);
        }

        @Override
        public List<PartFile> select(List<Expression> conditions) {
            while (true) {
                List<Part> parts = wanted.apply(pinned.parts());
                List<Part> needed = conditions.isEmpty()
                        ? parts
                        : pruner.prune(table, parts, ExpressionTrees.and(conditions), store.files());
                List<Part> intact =
                        needed.stream().filter(store.files()::verify).toList();
                if (intact.size() == needed.size() || pinned.isStale()) {
                    return filesOf(intact);
                }
                awaitRepair();
            }
        }

        /** Waits for a peer's copies of the damaged parts, or for the parts into which it has merged them. */
        private void awaitRepair() {
            long known = pinned.schemaVersion();
            pinned = pinning.get();
            onClose.accept(pinned::close);
            if (pinned.schemaVersion() > known
                    && !table.definition()
                            .equals(store.cluster()
                                    .schemaAtLeast(pinned.schemaVersion())
                                    .localById(table.id())
                                    .definition())) {
                throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception(
                        "Table " + table.name() + " changed while a damaged part of it was fetched again. Try again");
            }
        }

        private List<PartFile> filesOf(List<Part> parts) {
            Function<Part, Optional<PartLayout>> layoutOf = layouts.of(table, store.files());
            return parts.stream()
                    .map(part -> new PartFile(
                            store.files().folder().pathOf(part.name()),
                            part.rows(),
                            layoutOf.apply(part)
                                    .orElseThrow(() -> ErrorCode.ALL_REPLICAS_ARE_STALE.exception(
                                            "Part " + part.name() + " has just been found damaged. Try again")),
                            part.name().partition(),
                            part.epoch(),
                            Instant.EPOCH.plus(part.commitTimes().last(), ChronoUnit.MICROS)))
                    .toList();
        }
    }
}
