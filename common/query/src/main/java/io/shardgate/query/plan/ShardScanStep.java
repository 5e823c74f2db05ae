package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.query.context.Relation;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Reads a Distributed table: sends one SELECT to every shard, and concatenates the results in the order of the shards.
 * The planner pushes later steps down into that SELECT.
 *
 * @param isSealed whether the SELECT already has a GROUP BY or a LIMIT, after which nothing more can be pushed into it
 */
public record ShardScanStep(
        Relation.Sharded table,
        boolean isFinal,
        List<Field> fields,
        List<Expression> items,
        List<Expression> conditions,
        int groupKeys,
        List<Select.Order> order,
        OptionalLong limit,
        boolean isSealed)
        implements PlanStep {

    // These limits keep the SELECT within what a shard's parser accepts.
    private static final int MAX_NODES = 50_000;
    private static final int MAX_DEPTH = 56;
    private static final int MAX_CHARACTERS = 128 << 10;

    public static ShardScanStep of(Relation.Sharded table, boolean isFinal, List<Field> fields) {
        List<Expression> items = fields.stream()
                .<Expression>map(field -> Identifier.of(field.name()))
                .toList();
        return new ShardScanStep(table, isFinal, fields, items, List.of(), 0, List.of(), OptionalLong.empty(), false);
    }

    /**
     * Returns whether the shards can compute these expressions. A random function is never pushed down, since
     * substitution could evaluate it twice.
     */
    boolean canPushDown(List<Expression> expressions) {
        if (isSealed || ExpressionTrees.nodes(expressions).anyMatch(ExpressionTrees::isRandom)) {
            return false;
        }
        Map<Expression, Long> sizes = new HashMap<>();
        itemsByColumn()
                .forEach((column, item) ->
                        sizes.put(column, ExpressionTrees.nodes(List.of(item)).count()));
        long nodes = ExpressionTrees.nodes(expressions)
                .mapToLong(node -> node instanceof Identifier ? sizes.getOrDefault(node, 1L) : 1)
                .sum();
        if (nodes > MAX_NODES) {
            return false;
        }
        List<Expression> sent = Stream.concat(conditions.stream(), onShard(expressions).stream())
                .toList();
        return sent.stream().allMatch(expression -> ExpressionTrees.depth(expression) <= MAX_DEPTH)
                && sent.stream()
                                .mapToLong(expression ->
                                        SqlPrinter.print(expression).length())
                                .sum()
                        <= MAX_CHARACTERS;
    }

    ShardScanStep where(Expression condition) {
        List<Expression> all = new ArrayList<>(conditions);
        all.addAll(onShard(List.of(condition)));
        return new ShardScanStep(table, isFinal, fields, items, all, 0, order, limit, false);
    }

    ShardScanStep select(List<Field> results, List<Expression> values) {
        return new ShardScanStep(table, isFinal, results, onShard(values), conditions, 0, order, limit, false);
    }

    /**
     * Pushes GROUP BY down to the shards.
     *
     * @param values the keys, followed by the aggregates
     */
    public ShardScanStep group(List<Field> results, List<Expression> values, int keys) {
        return new ShardScanStep(table, isFinal, results, onShard(values), conditions, keys, order, limit, true);
    }

    /** Pushes ORDER BY and LIMIT down, so that each shard sends only its first rows. */
    ShardScanStep first(long rows, List<SortStep.Key> keys) {
        List<Select.Order> byPosition = keys.stream()
                .map(key -> new Select.Order(
                        ExpressionTrees.number(key.position() + 1L), key.descending(), key.nullsFirst()))
                .toList();
        return new ShardScanStep(table, isFinal, fields, items, conditions, 0, byPosition, OptionalLong.of(rows), true);
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        Select select = new Select(
                List.of(),
                false,
                items.isEmpty() ? List.of(ExpressionTrees.number(0)) : items,
                new Select.FromTable(table.localTable(), "", isFinal),
                conditions.isEmpty() ? null : ExpressionTrees.and(conditions),
                LongStream.rangeClosed(1, groupKeys)
                        .mapToObj(ExpressionTrees::number)
                        .toList(),
                null,
                order,
                null,
                limit,
                0);
        List<BlockCursor> answers = table.shards().stream()
                .map(shard -> execution.request(() -> table.reader().read(shard, select)))
                .toList();
        return BlockCursor.chain(answers.iterator()).map(this::castToDeclaredTypes);
    }

    /** Casts a shard's block to the Distributed table's types, from which the local table's may differ. */
    private Block castToDeclaredTypes(Block answer) {
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            DataType sent = answer.fields().get(i).type();
            DataType declared = fields.get(i).type();
            columns.add(sent.equals(declared) ? answer.column(i) : InsertCast.cast(answer.column(i), sent, declared));
        }
        return new Block(fields, columns, answer.rows());
    }

    private List<Expression> onShard(List<Expression> expressions) {
        Map<Expression, Expression> itemsByColumn = itemsByColumn();
        return expressions.stream()
                .map(expression -> ExpressionTrees.substitute(expression, itemsByColumn))
                .toList();
    }

    private Map<Expression, Expression> itemsByColumn() {
        Map<Expression, Expression> byColumn = new HashMap<>();
        for (int i = 0; i < fields.size(); i++) {
            byColumn.put(Identifier.of(fields.get(i).name()), items.get(i));
        }
        return byColumn;
    }
}
