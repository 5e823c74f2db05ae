package io.shardgate.query.aggregate;

import static io.shardgate.query.aggregate.AggregateFunction.ARG_MIN;
import static io.shardgate.query.aggregate.AggregateFunction.COUNT;
import static io.shardgate.query.aggregate.AggregateFunction.GROUP_BIT_OR;
import static io.shardgate.query.aggregate.AggregateFunction.GROUP_BIT_XOR;
import static io.shardgate.query.aggregate.AggregateFunction.MAX;
import static io.shardgate.query.aggregate.AggregateFunction.MIN;
import static io.shardgate.query.aggregate.AggregateFunction.SUM;

import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.ShardScanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Splits an aggregation over a Distributed table into two stages. Each shard aggregates its own rows, and the node that
 * received the query merges those partial results.
 */
final class TwoStageAggregation {
    private final ShardScanStep shards;
    private final UniqueColumnNames names = new UniqueColumnNames();
    private final Map<Expression, Field> keys = new LinkedHashMap<>();
    private final Map<Expression, Field> partials = new LinkedHashMap<>();

    TwoStageAggregation(ShardScanStep shards) {
        this.shards = shards;
    }

    static boolean canSplit(List<AggregateCall> aggregations) {
        Set<AggregateFunction> mergeable = EnumSet.of(COUNT, SUM, GROUP_BIT_OR, GROUP_BIT_XOR);
        return aggregations.stream()
                .allMatch(each ->
                        each.distinct() || each.function().keepsOneValue() || mergeable.contains(each.function()));
    }

    PlanStep split(AggregateStep whole) {
        List<Expression> groups = shards.outputs().subList(0, whole.keys()).stream()
                .map(column -> key(column.value()))
                .toList();
        List<AggregateCall> merges =
                whole.aggregations().stream().map(this::merge).toList();
        Map<Expression, Field> sent = new LinkedHashMap<>(keys);
        sent.putAll(partials);
        if (sent.isEmpty()) {
            return whole;
        }
        ShardScanStep grouped = shards.group(List.copyOf(sent.values()), List.copyOf(sent.keySet()), keys.size());
        return AggregateStep.of(
                grouped,
                groups,
                merges,
                whole.fields().stream().map(Field::name).toList());
    }

    /** Adds the partial results that a call needs to the shards' query, and returns the call that merges them. */
    private AggregateCall merge(AggregateCall whole) {
        if (whole.distinct()) {
            // Grouping by the arguments too makes a shard send each distinct value once.
            return whole.mapInputs(this::key);
        }
        if (whole.function() == COUNT || whole.function() == SUM) {
            return AggregateCall.of(SUM, partial(whole));
        }
        List<Expression> counted = new ArrayList<>();
        whole.arguments().forEach(argument -> counted.add(Call.of("isNotNull", argument)));
        if (whole.condition() != null) {
            counted.add(whole.condition());
        }
        Expression counts = ExpressionTrees.and(counted);
        boolean allCount = whole.condition() == null
                && whole.arguments().stream()
                        .noneMatch(argument -> shards.typeOf(argument).isNullable());
        Expression condition = allCount ? null : counts;
        // A shard without a matching row sends the type's default, which must not be chosen as the result.
        Expression hasRows = partial(AggregateCall.of(COUNT).where(condition));
        if (whole.arguments().size() == 1) {
            return AggregateCall.of(whole.function(), partial(whole)).where(hasRows);
        }
        AggregateCall extreme = AggregateCall.of(
                whole.function() == ARG_MIN ? MIN : MAX, whole.arguments().get(1));
        return AggregateCall.of(whole.function(), partial(whole), partial(extreme.where(condition)))
                .where(hasRows);
    }

    private Expression key(Expression column) {
        return send(keys, column, shards.typeOf(column));
    }

    private Expression partial(AggregateCall aggregation) {
        return send(partials, aggregation.call(), aggregation.type(shards));
    }

    private Expression send(Map<Expression, Field> sent, Expression value, DataType type) {
        Field field = sent.computeIfAbsent(
                value, first -> new Field(names.output(first).name(), type));
        return Identifier.of(field.name());
    }
}
