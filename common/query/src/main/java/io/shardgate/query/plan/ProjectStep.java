package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Computes new columns from the input's, in Java. {@link #of} pushes the work down to the shards where it can. */
public record ProjectStep(PlanStep input, List<Field> fields, List<CompiledExpression> expressions)
        implements PlanStep {
    public static PlanStep of(PlanStep input, List<NamedExpression> outputs) {
        if (outputs.equals(input.outputs())) {
            return input;
        }
        List<Expression> values = outputs.stream().map(NamedExpression::value).toList();
        List<CompiledExpression> expressions = values.stream()
                .map(value -> CompiledExpression.compile(value, input.fields()))
                .toList();
        List<Field> fields = IntStream.range(0, outputs.size())
                .mapToObj(
                        i -> new Field(outputs.get(i).name(), expressions.get(i).type()))
                .toList();
        if (input instanceof PrunableStep prunable) {
            return prunable.project(fields, outputs);
        }
        if (input instanceof ShardScanStep shards && shards.canPushDown(values)) {
            return shards.select(fields, values);
        }
        if (input.isInDuckDb() && values.stream().allMatch(Identifier.class::isInstance)) {
            return new SelectColumns(
                    input,
                    fields,
                    values.stream()
                            .map(value -> input.position(((Identifier) value).name()))
                            .toList());
        }
        return new ProjectStep(input, fields, expressions);
    }

    /** Plans a step that gives the input's columns, followed by more. */
    public static PlanStep adding(PlanStep input, List<NamedExpression> more) {
        return of(input, Stream.concat(input.outputs().stream(), more.stream()).toList());
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        return input.open(execution).map(block -> {
            List<Column> columns = new ArrayList<>();
            long bytes = -block.byteSize();
            for (CompiledExpression compiled : expressions) {
                Column column = execution.evaluate(compiled, block);
                bytes += column.byteSize();
                StepMemoryLimit.check(bytes);
                columns.add(column);
            }
            return new Block(fields, columns, block.rows());
        });
    }

    /** Selects and renames columns of the input without leaving DuckDB. */
    record SelectColumns(PlanStep input, List<Field> fields, List<Integer> positions) implements PlanStep.InDuckDb {
        @Override
        public String sql(QueryExecution execution) {
            return DuckDbSql.select(positions.stream().map(DuckDbSql::column).toList(), input.subquery(execution));
        }
    }
}
