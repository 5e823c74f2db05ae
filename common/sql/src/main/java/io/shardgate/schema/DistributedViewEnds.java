package io.shardgate.schema;

import static java.util.stream.Collectors.toSet;

import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.SyntaxTraversal;
import io.shardgate.sql.ast.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Decides whether a materialized view may have a Distributed table as its source or its target. A view's rows commit
 * with the rows that they come from, and so stay on those rows' shard. That is allowed only where ClickHouse, which
 * runs such a view before it routes the rows, would store the same rows on the same shard.
 */
public final class DistributedViewEnds {
    private final Schema schema;

    /** The keys that each local table has been found to be placed by. Views may reach it on very many paths. */
    private final Set<List<Object>> proven = new HashSet<>();

    private DistributedViewEnds(Schema schema) {
        this.schema = schema;
    }

    /** Returns the error for a view whose rows would be on the wrong shard in a cluster of several, if there is one. */
    public static Optional<ShardgateException> misplacement(Schema schema) {
        DistributedViewEnds ends = new DistributedViewEnds(schema);
        for (MaterializedView view : schema.materializedViews()) {
            if (schema.tables().get(view.target()) instanceof DistributedTable target
                    && schema.tables().containsKey(schema.localNameOf(view.source()))
                    && !acceptsAnyShard(target)
                    && !ends.keepsRowsOnTheirShard(view, keyOf(target), target)) {
                return Optional.of(MaterializedView.refusal(
                        view.name(),
                        "its rows stay on the shard of their source rows, and the sharding key "
                                + target.shardingKeyText()
                                + " of " + target.name() + " may pick another. Insert into "
                                + schema.localNameOf(view.source())
                                + " through a Distributed table with the same key and select the key's"
                                + " columns unchanged, or write TO "
                                + target.localTable() + " if any shard will do"));
            }
        }
        return Optional.empty();
    }

    /** Makes the checks that hold only when the view is created. */
    public static void checkNew(MaterializedView view, Schema schema) {
        for (TableName end : List.of(view.source(), view.target())) {
            if (!end.equals(view.name()) && schema.table(end) instanceof DistributedTable table) {
                LocalTable local = schema.storageOf(end);
                if (!namesOf(table).equals(namesOf(local))) {
                    throw MaterializedView.refusal(
                            view.name(),
                            "it runs on each shard, and " + table.name() + " and " + local.name()
                                    + " have different columns. Use " + local.name() + " instead");
                }
                if (view.populates()) {
                    throw MaterializedView.refusal(
                            view.name(), "POPULATE reads each shard's parts. Select from " + local.name() + " instead");
                }
            }
        }
    }

    /** Checks that the view sees and stores the same values as it would through the Distributed tables. */
    static void checkColumns(MaterializedView view, Schema schema) {
        for (TableName end : List.of(view.source(), view.target())) {
            if (schema.tables().get(end) instanceof DistributedTable table) {
                schema.findLocal(table.localTable()).ifPresent(local -> checkSameColumns(view, table, local));
            }
        }
        if (schema.tables().get(view.source()) instanceof DistributedTable source) {
            for (DistributedTable other : schema.all(DistributedTable.class)) {
                if (other.localTable().equals(source.localTable())
                        && !other.name().equals(source.name())) {
                    throw MaterializedView.refusal(
                            view.name(),
                            "a shard cannot tell the inserts into " + source.name() + " from those into " + other.name()
                                    + ". To get both, select from " + source.localTable());
                }
            }
        }
    }

    /** A column that only one of the tables has passes here, because ADD COLUMN reaches them one after the other. So does one that MODIFY COLUMN has changed in only one so far. */
    private static void checkSameColumns(MaterializedView view, DistributedTable table, LocalTable local) {
        Map<String, ColumnDefinition> stored = new HashMap<>();
        local.definition().columns().forEach(column -> stored.put(column.name(), column));
        for (ColumnDefinition column : table.definition().columns()) {
            ColumnDefinition other = stored.getOrDefault(column.name(), column);
            if (!areAlike(column, other) && !wasLike(table, other) && !wasLike(local, column)) {
                throw MaterializedView.refusal(
                        view.name(),
                        "it runs on each shard, and " + table.name() + " and " + local.name() + " declare the column "
                                + column.name() + " differently. Use " + local.name() + " instead");
            }
        }
    }

    private static boolean areAlike(ColumnDefinition one, ColumnDefinition other) {
        return one.type().equals(other.type()) && Objects.equals(one.expression(), other.expression());
    }

    private static boolean wasLike(Table table, ColumnDefinition column) {
        return table.columns()
                .history()
                .formerColumns()
                .anyMatch(former -> former.name().equals(column.name()) && areAlike(former.definition(), column));
    }

    private static Set<String> namesOf(Table table) {
        return table.definition().columns().stream().map(ColumnDefinition::name).collect(toSet());
    }

    private static boolean acceptsAnyShard(DistributedTable table) {
        return table.shardingKey().isEmpty()
                || (keyOf(table) instanceof Expression.Call call
                        && call.arguments().isEmpty()
                        && call.function().matches("(?i)rand(32|64)?"));
    }

    private static Expression keyOf(DistributedTable table) {
        return table.definition().storage().arguments().get(3);
    }

    /** Whether the key, which is over the target's columns, is the one by which the view's source rows are placed. */
    private boolean keepsRowsOnTheirShard(MaterializedView view, Expression key, Table target) {
        LocalTable source = schema.findLocal(schema.localNameOf(view.source())).orElse(null);
        if (source == null || target.columns().compile(key).usesRandomness()) {
            return false;
        }
        Map<Expression, Expression> sourceColumns = new HashMap<>();
        for (Expression node : SyntaxTraversal.withDescendants(key).toList()) {
            if (node instanceof Identifier column) {
                Optional<String> origin = ColumnLineage.originOf(column.name(), view.select(), source)
                        .filter(name -> haveSameType(source, name, target, column.name()));
                if (origin.isEmpty()) {
                    return false;
                }
                sourceColumns.put(column, Identifier.of(origin.get()));
            }
        }
        QueryRewriter renaming =
                new QueryRewriter(UnaryOperator.identity(), node -> sourceColumns.getOrDefault(node, node));
        return isPlacedBy(source, renaming.rewrite(key));
    }

    /** Whether all Distributed tables and views that write to the table place rows by this key. If there is none, the
     * table is written at the nodes, by producers that need not know the key. */
    private boolean isPlacedBy(LocalTable table, Expression key) {
        if (proven.contains(List.of(table.name(), key))) {
            return true;
        }
        List<DistributedTable> routers = schema.all(DistributedTable.class).stream()
                .filter(each -> each.localTable().equals(table.name())
                        && each.shardingKey().isPresent())
                .toList();
        List<MaterializedView> feeders = schema.materializedViews().stream()
                .filter(view -> schema.localNameOf(view.target()).equals(table.name()))
                .toList();
        return !(routers.isEmpty() && feeders.isEmpty())
                && routers.stream().allMatch(router -> routesBy(router, key, table))
                && feeders.stream().allMatch(view -> keepsRowsOnTheirShard(view, key, table))
                && proven.add(List.of(table.name(), key));
    }

    private static boolean routesBy(DistributedTable router, Expression key, LocalTable table) {
        return keyOf(router).equals(key)
                && router.shardingKey().orElseThrow().inputs().stream()
                        .allMatch(column -> haveSameType(router, column, table, column));
    }

    private static boolean haveSameType(Table one, String column, Table other, String otherColumn) {
        int position = one.columns().positionOf(column);
        int otherPosition = other.columns().positionOf(otherColumn);
        return position >= 0
                && otherPosition >= 0
                && one.columns()
                        .fields()
                        .get(position)
                        .type()
                        .withoutLowCardinality()
                        .equals(other.columns()
                                .fields()
                                .get(otherPosition)
                                .type()
                                .withoutLowCardinality());
    }
}
