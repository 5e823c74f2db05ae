package io.shardgate.function.eval;

import static io.shardgate.type.SimpleType.NOTHING;

import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.TypeTraits;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/**
 * Makes a function accept Nullable arguments: it runs only on the rows in which no argument is NULL, and the result of
 * the other rows is NULL.
 */
public final class NullPropagation {
    private NullPropagation() {}

    static ExpressionNode bind(FunctionArguments arguments, FunctionRegistry.ScalarFunction definition) {
        return bind(arguments.all(), present -> definition.bind(arguments.withNodes(present)));
    }

    public static ExpressionNode bind(
            List<ExpressionNode> arguments, Function<List<ExpressionNode>, ExpressionNode> function) {
        if (arguments.stream().noneMatch(node -> node.type().isNullable())) {
            return function.apply(arguments);
        }
        if (arguments.stream().anyMatch(node -> node.type().baseType() == NOTHING)) {
            return ExpressionNode.defaultOf(TypeTraits.NULL);
        }
        List<ExpressionNode> nullable = new ArrayList<>();
        List<ExpressionNode> present = new ArrayList<>();
        for (ExpressionNode argument : arguments) {
            if (argument.isConstant() && !argument.type().isNullable()) {
                present.add(argument);
            } else {
                int index = nullable.size();
                nullable.add(argument);
                present.add(ExpressionNode.varying(argument.type().baseType(), rows -> rows.column(index)));
            }
        }
        ExpressionNode body = function.apply(present);
        return ExpressionNode.lazy(TypeTraits.nullable(body.type()), nullable, rows -> evaluate(body, nullable, rows));
    }

    private static Column evaluate(ExpressionNode body, List<ExpressionNode> arguments, RowSelection rows) {
        List<Column> values = new ArrayList<>(arguments.size());
        BitSet nulls = new BitSet();
        for (ExpressionNode argument : arguments) {
            Column column = argument.evaluate(rows);
            if (column instanceof NullableColumn nullable) {
                nulls.or(nullable.nulls());
            }
            values.add(ColumnLoops.valuesOf(column));
        }
        BitSet present = rows.all();
        present.andNot(nulls);
        Column results = new RowSelection(values, rows.size(), rows.context()).evaluate(body, present);
        return ColumnLoops.withNulls(body.type(), results, nulls);
    }
}
