package io.shardgate.function.eval;

import static io.shardgate.type.SimpleType.NOTHING;

import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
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
        return bind(arguments.all(), present -> definition.bind(arguments.withNodes(present)), true);
    }

    public static ExpressionNode bind(
            List<ExpressionNode> arguments, Function<List<ExpressionNode>, ExpressionNode> function) {
        return bind(arguments, function, false);
    }

    /**
     * @param allowsLists whether the result may be an array or a map. Those cannot be NULL, so ClickHouse gives the
     *     function the type's default in place of each NULL
     */
    private static ExpressionNode bind(
            List<ExpressionNode> arguments,
            Function<List<ExpressionNode>, ExpressionNode> function,
            boolean allowsLists) {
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
        if (allowsLists && (body.type() instanceof ArrayType || body.type() instanceof MapType)) {
            return ExpressionNode.lazy(body.type(), nullable, rows -> {
                List<Column> values = nullable.stream()
                        .map(argument -> withDefaults(argument.type().baseType(), argument.evaluate(rows)))
                        .toList();
                return body.evaluate(new RowSelection(values, rows.size(), rows.context()));
            });
        }
        return ExpressionNode.lazy(TypeTraits.nullable(body.type()), nullable, rows -> evaluate(body, nullable, rows));
    }

    private static Column withDefaults(DataType type, Column column) {
        if (!(column instanceof NullableColumn nullable) || nullable.nulls().isEmpty()) {
            return ColumnLoops.valuesOf(column);
        }
        return ColumnLoops.build(type, column.size(), (row, into) -> {
            if (nullable.isNull(row)) {
                type.appendDefault(into);
            } else {
                into.appendRange(nullable.values(), row, row + 1);
            }
        });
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
