package io.shardgate.node.read;

import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.Part;
import io.shardgate.parquet.ColumnBounds;
import io.shardgate.query.prune.PartSummary;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.schema.engine.PartitionKey;
import io.shardgate.type.Field;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * What queries have needed to know about one table's parts. A partition's value comes from its ID and a column's bounds
 * from the part's footer, so the log holds neither. The class is thread-safe, and reads no file under a lock.
 */
final class PartSummaries {
    private final LocalTable table;
    private final PartStorage files;
    private final Function<Part, Optional<PartLayout>> layoutOf;
    private final Map<String, List<Column>> partitionValues = new ConcurrentHashMap<>();
    private volatile Listing latest = new Listing(List.of(), List.of());

    private record Listing(List<Part> parts, List<Summary> summaries) {}

    PartSummaries(LocalTable table, PartStorage files, Function<Part, Optional<PartLayout>> layoutOf) {
        this.table = table;
        this.files = files;
        this.layoutOf = layoutOf;
    }

    boolean areOf(LocalTable other) {
        return table.definition().equals(other.definition());
    }

    /** Returns a summary of each of the parts, and forgets those of all others. */
    List<Summary> of(List<Part> parts) {
        Listing known = latest;
        if (known.parts().equals(parts)) {
            return known.summaries();
        }
        // The state keeps one object for each part, and hashing a part's name would cost more than pruning it.
        IdentityHashMap<Part, Summary> earlier =
                new IdentityHashMap<>(known.parts().size());
        known.summaries().forEach(summary -> earlier.put(summary.part, summary));
        List<Summary> summaries = parts.stream()
                .map(part -> earlier.computeIfAbsent(part, Summary::new))
                .toList();
        latest = new Listing(List.copyOf(parts), summaries);
        return summaries;
    }

    final class Summary implements PartSummary {
        private final Part part;
        private final Map<String, Optional<ColumnBounds>> bounds = new ConcurrentHashMap<>(2);

        private Summary(Part part) {
            this.part = part;
        }

        Part part() {
            return part;
        }

        @Override
        public String partitionId() {
            return part.name().partition();
        }

        @Override
        public Optional<List<Column>> partitionValue() {
            List<Column> known = partitionValues.get(partitionId());
            if (known != null) {
                return Optional.of(known);
            }
            Optional<List<Column>> value =
                    table.partitionKey().valuesIn(partitionId()).or(this::valueOfFirstRow);
            value.ifPresent(found -> partitionValues.put(partitionId(), found));
            return value;
        }

        @Override
        public Optional<ColumnBounds> boundsOf(Field column) {
            Optional<ColumnBounds> known = bounds.get(column.name());
            if (known != null) {
                return known;
            }
            // A damaged footer could rule out rows that are there.
            PartLayout layout = files.verify(part) ? layoutOf.apply(part).orElse(null) : null;
            if (layout == null) {
                return Optional.empty();
            }
            int position = layout.positionOf(column.name());
            try {
                known = position < 0
                        ? Optional.empty()
                        : ColumnBounds.read(files.folder().pathOf(part.name()), layout.stored(), position);
            } catch (IOException unreadable) {
                throw ShardgateException.of(unreadable);
            }
            bounds.put(column.name(), known);
            return known;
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
