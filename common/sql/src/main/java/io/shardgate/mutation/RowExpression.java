package io.shardgate.mutation;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;

/**
 * An expression of a mutation. It finds its columns by ID and reads them with the types that they had when the statement
 * ran, so a later ALTER does not change what it means.
 */
final class RowExpression {
    private final BoundMutation mutation;
    private final CompiledExpression compiled;
    private final List<Field> inputs;

    RowExpression(Expression expression, BoundMutation mutation) {
        this.mutation = mutation;
        List<Field> known = new ArrayList<>(mutation.columns());
        known.add(BoundMutation.PARTITION_ID);
        compiled = CompiledExpression.compile(expression, known, mutation.constants());
        if (compiled.usesRandomness()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("A mutation must give the same result on every replica, and "
                    + SqlPrinter.print(expression) + " does not. Use a hash of some columns instead");
        }
        inputs = compiled.inputs().stream()
                .map(name -> mutation.column(name).orElse(BoundMutation.PARTITION_ID))
                .toList();
    }

    DataType type() {
        return compiled.type();
    }

    /** Returns the stored columns that it reads, as they were when the statement ran. */
    List<Field> columns() {
        return inputs.stream().filter(Field::hasId).toList();
    }

    /** Throws if the expression is a constant that cannot be computed. A dry run has no results of subqueries. */
    void checkIfConstant() {
        if (inputs.isEmpty() && mutation.constants().fields().isEmpty()) {
            evaluate(new Block(List.of(), List.of(), 1), "");
        }
    }

    Column evaluate(Block rows, String partition) {
        List<Column> columns = inputs.stream()
                .map(input -> input.hasId() ? stored(input, rows) : repeated(partition, rows.rows()))
                .toList();
        return compiled.evaluate(
                new Block(inputs, columns, rows.rows()), new EvaluationContext(mutation.now(), () -> new long[0], 0));
    }

    private static Column stored(Field input, Block rows) {
        for (int i = 0; i < rows.fields().size(); i++) {
            Field field = rows.fields().get(i);
            if (field.id() == input.id()) {
                return converted(rows.column(i), field.type(), input.type());
            }
        }
        throw ErrorCode.NO_SUCH_COLUMN_IN_TABLE.exception(
                "Column " + input.name() + " has been dropped, and this part does not have its values");
    }

    /** Converts values between two types that one column has had, and refuses one that does not fit. */
    static Column converted(Column values, DataType from, DataType to) {
        return from.equals(to) ? values : CastMode.EXACT.converter(from, to).apply(values);
    }

    private static Column repeated(String value, int rows) {
        BytesColumn one = new BytesColumn(0);
        one.append(value);
        return one.gather(new int[rows], 0, rows);
    }
}
