package io.shardgate.query.aggregate;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.function.aggregate.AggregateFunction;
import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.query.plan.NumbersStep;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.ProjectStep;
import io.shardgate.query.plan.PrunableStep;
import io.shardgate.query.plan.QueryExecution;
import io.shardgate.query.plan.ShardScanStep;
import io.shardgate.query.plan.ValuesStep;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * GROUP BY. It gives one row for each group, with the keys followed by the aggregates. Without keys, all rows form one
 * group. This step runs in DuckDB, and the steps that run in Java wrap it.
 *
 * @param input has the keys as its first columns
 * @param aggregations calls whose arguments are columns of the input
 */
public record AggregateStep(PlanStep input, List<Field> fields, int keys, List<AggregateCall> aggregations)
        implements PlanStep.InDuckDb {

    /**
     * Plans an aggregation where it is cheapest: partly on the shards, from row counts alone, in Java, or in DuckDB.
     *
     * @param names the names of the result's columns
     */
    public static PlanStep of(
            PlanStep rows, List<Expression> keys, List<AggregateCall> aggregations, List<String> names) {
        UniqueColumnNames inputNames = new UniqueColumnNames();
        List<NamedExpression> inputs =
                new ArrayList<>(keys.stream().map(inputNames::output).toList());
        Map<Expression, Expression> columns = new HashMap<>();
        List<AggregateCall> ofColumns = aggregations.stream()
                .map(aggregation -> aggregation.mapInputs(value -> columns.computeIfAbsent(value, first -> {
                    NamedExpression output = inputNames.output(first);
                    inputs.add(output);
                    return output.reference();
                })))
                .toList();
        PlanStep input = ProjectStep.of(PrunableStep.planned(rows), inputs);

        List<Field> fields = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            DataType type = i < keys.size()
                    ? input.fields().get(i).type()
                    : ofColumns.get(i - keys.size()).resolve(input).resultType();
            fields.add(new Field(names.get(i), type));
        }
        AggregateStep aggregate = new AggregateStep(input, fields, keys.size(), ofColumns);
        if (input instanceof ShardScanStep shards && !shards.isSealed() && TwoStageAggregation.canSplit(ofColumns)) {
            return new TwoStageAggregation(shards).split(aggregate);
        }
        if (keys.isEmpty()
                && input instanceof NumbersStep numbers
                && ofColumns.stream().allMatch(AggregateCall.of("count")::equals)) {
            // Parts know how many rows they have, so a plain count reads none.
            return new ValuesStep(new Block(
                    fields, Collections.nCopies(fields.size(), new LongColumn(new long[] {numbers.count()})), 1));
        }
        boolean prefersDuckDb = aggregate
                .inDuckDb()
                .map(calls -> input.isInDuckDb() || !calls.stream().allMatch(call -> call.hasSmallState(input)))
                .orElse(false);
        return prefersDuckDb ? aggregate : new InMemoryAggregateStep(aggregate);
    }

    /** The step that can aggregate any number of groups, because DuckDB spills them to disk. */
    PlanStep spilling() {
        return inDuckDb().isPresent() ? this : new SortedAggregateStep(this);
    }

    List<AggregateFunction> functions() {
        return aggregations.stream().map(call -> call.resolve(input)).toList();
    }

    RowHashes keyHashesOf(Block rows) {
        return RowHashes.of(rows.columns().subList(0, keys), rows.rows());
    }

    /** The calls as DuckDB computes them, or nothing if it cannot compute them all. */
    private Optional<List<DuckDbAggregateCall>> inDuckDb() {
        List<DuckDbAggregateCall> calls = aggregations.stream()
                .flatMap(call -> DuckDbAggregateCall.parse(call).stream())
                .filter(call -> call.supportsTypesOf(input))
                .toList();
        return calls.size() == aggregations.size() ? Optional.of(calls) : Optional.empty();
    }

    @Override
    public String sql(QueryExecution execution) {
        List<DuckDbAggregateCall> calls = inDuckDb().orElseThrow();
        List<String> values = new ArrayList<>(DuckDbSql.columns(keys));
        calls.forEach(call -> values.add(call.sql(input)));
        String groups = keys == 0 ? "()" : String.join(", ", DuckDbSql.columns(keys));
        String rows = calls.stream().anyMatch(DuckDbAggregateCall::dependsOnOrder)
                ? DuckDbSql.numbered(input.subquery(execution))
                : input.subquery(execution);
        return DuckDbSql.select(values, rows) + " GROUP BY " + groups;
    }
}
