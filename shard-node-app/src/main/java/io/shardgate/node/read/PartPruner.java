package io.shardgate.node.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.parquet.ColumnBounds;
import io.shardgate.query.prune.PartFilter;
import io.shardgate.query.prune.PartSummary;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.schema.engine.PartitionKey;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.Field;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Drops the parts in which no row can meet a condition. It takes a partition's value from its ID and a column's bounds
 * from the part's footer, so the log needs to hold neither. It remembers both, and so opens no file for a part that it
 * has ruled out before.
 */
public final class PartPruner {
    private static final long CACHE_BYTES = 16 << 20;
    private static final int ENTRY_BYTES = 200;

    private final PartLayouts layouts;
    private final Cache<Partition, List<Column>> partitionValues =
            newCache(value -> value.stream().mapToLong(Column::byteSize).sum());
    private final Cache<StoredColumn, Optional<ColumnBounds>> bounds =
            newCache(found -> found.map(each -> each.extremes().byteSize()).orElse(0L));

    private record Partition(UUID table, String id) {}

    private record StoredColumn(PartName part, int position) {}

    public PartPruner() {
        this(new PartLayouts());
    }

    PartPruner(PartLayouts layouts) {
        this.layouts = layouts;
    }

    /**
     * Returns the parts that may have a row for which the condition is true, in their order.
     *
     * @param parts pinned parts. One that is missing or damaged is judged by its partition's ID alone.
     * @param condition an expression over the table's stored columns and {@code _partition_id}
     */
    public List<Part> prune(LocalTable table, List<Part> parts, Expression condition, PartStorage files) {
        PartFilter filter = new PartFilter(
                table.columns().fields(), table.definition().storage().partitionBy());
        Function<Part, Optional<PartLayout>> layoutOf = layouts.of(table, files);
        List<Summary> summaries = new ArrayList<>(parts.size());
        parts.forEach(part -> summaries.add(new Summary(table, part, files, layoutOf)));
        return filter.keep(summaries, condition).stream()
                .map(summary -> summary.part)
                .toList();
    }

    private static <K, V> Cache<K, V> newCache(ToLongFunction<V> bytes) {
        return Caffeine.newBuilder()
                .maximumWeight(CACHE_BYTES)
                .<K, V>weigher((key, value) -> Math.toIntExact(ENTRY_BYTES + bytes.applyAsLong(value)))
                .executor(Runnable::run)
                .build();
    }

    private final class Summary implements PartSummary {
        private final LocalTable table;
        private final Part part;
        private final PartStorage files;
        private final Function<Part, Optional<PartLayout>> layoutOf;

        Summary(LocalTable table, Part part, PartStorage files, Function<Part, Optional<PartLayout>> layoutOf) {
            this.table = table;
            this.part = part;
            this.files = files;
            this.layoutOf = layoutOf;
        }

        @Override
        public String partitionId() {
            return part.name().partition();
        }

        @Override
        public Optional<List<Column>> partitionValue() {
            Partition partition = new Partition(table.id(), partitionId());
            return Optional.ofNullable(partitionValues.getIfPresent(partition)).or(() -> {
                Optional<List<Column>> value =
                        table.partitionKey().valuesIn(partitionId()).or(this::valueOfFirstRow);
                value.ifPresent(found -> partitionValues.put(partition, found));
                return value;
            });
        }

        @Override
        public Optional<ColumnBounds> boundsOf(Field column) {
            return layoutOf.apply(part).flatMap(layout -> {
                int position = layout.positionOf(column.name());
                return position < 0 ? Optional.empty() : storedBounds(layout, position);
            });
        }

        private Optional<ColumnBounds> storedBounds(PartLayout layout, int position) {
            StoredColumn column = new StoredColumn(part.name(), position);
            Optional<ColumnBounds> found = bounds.getIfPresent(column);
            if (found != null) {
                return found;
            }
            // A damaged footer could rule out rows that are there.
            if (!files.verify(part)) {
                return Optional.empty();
            }
            try {
                found = ColumnBounds.read(files.folder().pathOf(part.name()), layout.stored(), position);
            } catch (IOException unreadable) {
                throw ShardgateException.of(unreadable);
            }
            bounds.put(column, found);
            return found;
        }

        /** An ID that is a hash does not tell the value, but any of the partition's rows does. */
        private Optional<List<Column>> valueOfFirstRow() {
            if (!files.verify(part)) {
                return Optional.empty();
            }
            PartitionKey key = table.partitionKey();
            try (PartRowReader rows = PartRowReader.open(table, part, files.folder(), key.inputs())) {
                return Optional.ofNullable(rows.next()).map(key::valuesOfFirstRow);
            } catch (IOException unreadable) {
                throw ShardgateException.of(unreadable);
            }
        }
    }
}
