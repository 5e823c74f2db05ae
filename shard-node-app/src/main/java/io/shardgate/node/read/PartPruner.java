package io.shardgate.node.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.Part;
import io.shardgate.query.prune.PartFilter;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.Expression;
import java.util.List;
import java.util.UUID;

/**
 * Drops the parts in which no row can meet a condition. It remembers what it has learnt about each table's parts, as long
 * as memory allows, and so opens no file for a part that it has ruled out before.
 */
public final class PartPruner {
    private final PartLayouts layouts;
    private final Cache<UUID, PartSummaries> tables =
            Caffeine.newBuilder().softValues().executor(Runnable::run).build();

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
        PartSummaries known = tables.getIfPresent(table.id());
        if (known == null || !known.areOf(table)) {
            known = new PartSummaries(table, files, layouts.of(table, files));
            tables.put(table.id(), known);
        }
        return new PartFilter(
                        table.columns().fields(), table.definition().storage().partitionBy())
                .keep(known.of(parts), condition).stream()
                        .map(PartSummaries.Summary::part)
                        .toList();
    }
}
