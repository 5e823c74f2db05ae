package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Appends one column, computed in Java, to the input.
 *
 * @param values is called once for each execution, and returns the function that computes the column for a block
 */
public record AddColumnStep(
        PlanStep input, List<Field> fields, Function<QueryExecution, Function<Block, Column>> values)
        implements PlanStep {
    AddColumnStep(PlanStep input, Field added, Function<QueryExecution, Function<Block, Column>> values) {
        this(input, Stream.concat(input.fields().stream(), Stream.of(added)).toList(), values);
    }

    /**
     * Appends a column with the same value in every row.
     *
     * @param value computes that value, as a column of one row
     */
    public static PlanStep withConstant(PlanStep input, Field added, Function<QueryExecution, Column> value) {
        return new AddColumnStep(input, added, value.andThen(one -> block -> {
            StepMemoryLimit.check(one.byteSize() * block.rows());
            return one.gather(new int[block.rows()], 0, block.rows());
        }));
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        Function<Block, Column> added = values.apply(execution);
        return input.open(execution).map(block -> {
            List<Column> columns = new ArrayList<>(block.columns());
            columns.add(added.apply(block));
            return new Block(fields, columns, block.rows());
        });
    }
}
