package io.shardgate.query.aggregate;

import static io.shardgate.query.aggregate.DuckDbAggregate.ARG_MIN;
import static io.shardgate.query.aggregate.DuckDbAggregate.COUNT;
import static io.shardgate.query.aggregate.DuckDbAggregate.GROUP_BIT_OR;
import static io.shardgate.query.aggregate.DuckDbAggregate.GROUP_BIT_XOR;
import static io.shardgate.query.aggregate.DuckDbAggregate.MAX;
import static io.shardgate.query.aggregate.DuckDbAggregate.MIN;
import static io.shardgate.query.aggregate.DuckDbAggregate.SUM;

import io.shardgate.function.aggregate.AggregateFunctions;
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

    /** Plain quantiles, variances and {@code groupArray} are not split, so that DuckDB sees all their values. */
    static boolean canSplit(List<AggregateCall> aggregations) {
        Set<DuckDbAggregate> mergeable = EnumSet.of(COUNT, SUM, GROUP_BIT_OR, GROUP_BIT_XOR);
        return aggregations.stream()
                .flatMap(call -> DuckDbAggregateCall.parse(call).stream())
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
        return DuckDbAggregateCall.parse(whole).map(this::mergeResults).orElseGet(() -> mergeStates(whole));
    }

    private AggregateCall mergeStates(AggregateCall whole) {
        Expression states =
                partial(new AggregateCall(AggregateFunctions.withSuffix(whole.function(), "State"), whole.inputs()));
        String function = whole.resolve(shards).stateType().function();
        return AggregateCall.of(AggregateFunctions.withSuffix(function, "Merge"), states);
    }

    /** Splits a call into calls that give plain values, so that both stages can run in DuckDB. */
    private AggregateCall mergeResults(DuckDbAggregateCall whole) {
        if (whole.distinct()) {
            // Grouping by the arguments too makes a shard send each distinct value once.
            return whole.call().mapInputs(this::key);
        }
        if (whole.function() == COUNT || whole.function() == SUM) {
            return DuckDbAggregateCall.of(SUM, partial(whole)).call();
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
        Expression hasRows = partial(DuckDbAggregateCall.of(COUNT).where(condition));
        if (whole.arguments().size() == 1) {
            return DuckDbAggregateCall.of(whole.function(), partial(whole))
                    .where(hasRows)
                    .call();
        }
        DuckDbAggregateCall extreme = DuckDbAggregateCall.of(
                whole.function() == ARG_MIN ? MIN : MAX, whole.arguments().get(1));
        return DuckDbAggregateCall.of(whole.function(), partial(whole), partial(extreme.where(condition)))
                .where(hasRows)
                .call();
    }

    private Expression key(Expression column) {
        return send(keys, column, shards.typeOf(column));
    }

    private Expression partial(DuckDbAggregateCall aggregation) {
        return partial(aggregation.call());
    }

    private Expression partial(AggregateCall aggregation) {
        return send(
                partials, aggregation.expression(), aggregation.resolve(shards).resultType());
    }

    private Expression send(Map<Expression, Field> sent, Expression value, DataType type) {
        Field field = sent.computeIfAbsent(
                value, first -> new Field(names.output(first).name(), type));
        return Identifier.of(field.name());
    }
}
