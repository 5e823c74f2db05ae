package io.shardgate.schema.alter;

import com.google.common.collect.Lists;
import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.TableHistory;
import io.shardgate.schema.column.ColumnHistory;
import io.shardgate.schema.column.ColumnIds;
import io.shardgate.schema.column.ColumnRevision;
import io.shardgate.schema.column.ColumnRevision.FormerColumn;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Records in a table's history what an ALTER does to its columns, and checks that its stored rows can follow. */
public final class ColumnRevisions {
    private ColumnRevisions() {}

    /**
     * Returns the history of the altered table. Its new columns are numbered in the order of their final positions.
     *
     * @param keptIds the IDs of the columns that are not new, by their new names
     * @param version the schema version that the ALTER makes
     */
    public static TableHistory record(
            TableDefinition original, TableDefinition altered, Map<String, Integer> keptIds, long version) {
        TableHistory history = original.history();
        ColumnIds ids = history.columnIds();
        Map<Integer, Integer> positions = new HashMap<>();
        for (int i = 0; i < altered.columns().size(); i++) {
            positions.put(keptIds.getOrDefault(altered.columns().get(i).name(), Field.NO_ID), i);
        }
        Map<String, Long> added = new TreeMap<>();
        List<FormerColumn> replaced = new ArrayList<>();
        int lastInPlace = -1;
        for (int i = 0; i < original.columns().size(); i++) {
            ColumnDefinition column = original.columns().get(i);
            int id = ids.idOf(column.name());
            long addedAt = history.addedColumns().getOrDefault(column.name(), 0L);
            int position = positions.getOrDefault(id, -1);
            if (position >= 0 && addedAt > 0) {
                added.put(altered.columns().get(position).name(), addedAt);
            }
            FormerColumn former = FormerColumn.of(column, id, i, addedAt);
            if (position > lastInPlace
                    && former.equals(FormerColumn.of(altered.columns().get(position), id, i, addedAt))) {
                lastInPlace = position;
            } else {
                replaced.add(former);
            }
        }
        List<Expression> sortKey = original.storage().orderBy();
        List<String> formerKey =
                sortKey == null || sortKey.equals(altered.storage().orderBy())
                        ? null
                        : sortKey.stream().map(SqlPrinter::print).toList();
        ColumnHistory columns = replaced.isEmpty() && formerKey == null
                ? history.columns()
                : history.columns()
                        .with(new ColumnRevision(version, ids.originalNames().size(), replaced, formerKey));
        return history.withColumns(new ColumnIds(Map.copyOf(keptIds), ids.originalNames()), added, columns)
                .withNewColumns(altered.columns(), version);
    }

    /** Throws unless the rows that were stored or queued for the one version of a table are right for the other. */
    public static void check(Table before, Table after) {
        RetypedColumn.between(before, after).forEach(column -> column.checkAllowed(before, after));
        after.columns().defaults().forEach(each -> checkLiteral(each, before, after));
        if (before instanceof LocalTable old && after instanceof LocalTable now) {
            SortKeyChange.check(old, now);
        }
        if (before instanceof DistributedTable old) {
            old.shardingKey().ifPresent(key -> checkKeyIsFilledAlike(key, old, after));
        }
    }

    /** A retry that omits a column of the sharding key must get the same value for it, or it reaches another shard. */
    private static void checkKeyIsFilledAlike(CompiledExpression key, DistributedTable before, Table after) {
        Set<String> used = new TreeSet<>(key.inputs());
        for (TableColumns.ColumnDefault each : Lists.reverse(before.columns().defaults())) {
            if (used.contains(each.name())) {
                used.addAll(each.expression().inputs());
            }
        }
        for (ColumnDefinition old : before.columns().definitions()) {
            if (used.contains(old.name())
                    && after.columns().definitions().stream()
                            .noneMatch(now -> now.name().equals(old.name())
                                    && Objects.equals(now.expression(), old.expression())
                                    && (key.inputs().contains(old.name()) || hasSameValues(old, now)))) {
                throw ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN
                        .exception("Column " + old.name() + " of " + before.name() + " cannot change in this way,"
                                + " because a default would give the sharding key another value, and send a retried"
                                + " row to another shard. To accept that, use CREATE OR REPLACE TABLE")
                        .withDetail("column", old.name());
            }
        }
    }

    private static boolean hasSameValues(ColumnDefinition one, ColumnDefinition other) {
        return one.type().withoutLowCardinality().equals(other.type().withoutLowCardinality());
    }

    static boolean isLiteral(Expression value) {
        return value instanceof Expression.StringLiteral
                || value instanceof Expression.NumberLiteral
                || value instanceof Expression.NullLiteral;
    }

    /** A default that a change of type leaves behind, such as '' for a number, would fail every row that needs it. */
    private static void checkLiteral(TableColumns.ColumnDefault given, Table before, Table after) {
        ColumnDefinition column = after.columns().definitions().stream()
                .filter(each -> each.name().equals(given.name()))
                .findFirst()
                .orElseThrow();
        Expression value = column.expression();
        if (value != null && isLiteral(value) && !before.columns().definitions().contains(column)) {
            Block row = new Block(List.of(), List.of(), 1);
            EvaluationContext context = EvaluationContext.random(Instant.EPOCH, 1);
            try {
                // CAST fails with ClickHouse's codes, and the default itself also on a number that CAST would wrap.
                CompiledExpression.compile(new Expression.Cast(value, column.type()), List.of())
                        .evaluate(row, context);
                given.expression().evaluate(row, context);
            } catch (ShardgateException failure) {
                throw failure.withMessage("The default of column " + given.name() + " fails: " + failure.message());
            }
        }
    }
}
