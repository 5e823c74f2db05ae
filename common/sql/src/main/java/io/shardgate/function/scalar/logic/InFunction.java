package io.shardgate.function.scalar.logic;

import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.NullPropagation;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.EnumType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The IN operator with a list. Its first argument is the value, and the others are the list's elements. A list of
 * constants is sorted once and searched by bisection.
 */
final class InFunction {
    private InFunction() {}

    static ExpressionNode bind(FunctionArguments arguments) {
        ExpressionNode value = arguments.get(0);
        List<ExpressionNode> elements = arguments.all().subList(1, arguments.size());
        if (!elements.stream().allMatch(ExpressionNode::isConstant)) {
            return ConditionalFunctions.any(elements.stream()
                    .map(element -> ComparisonFunctions.equal(value, element))
                    .toList());
        }
        return NullPropagation.bind(List.of(value), present -> inConstants(present.get(0), elements));
    }

    private static ExpressionNode inConstants(ExpressionNode value, List<ExpressionNode> elements) {
        DataType type = value.type();
        Column members = type.newColumn();
        for (ExpressionNode element : elements) {
            if (element.type() instanceof ArrayType array && !(type instanceof ArrayType)) {
                addAll(((ListColumn) element.value()).child(0), array.element(), members, type);
            } else {
                addAll(element.value(), element.type(), members, type);
            }
        }
        ValueComparator comparator = ValueComparator.of(type);
        int[] order = IntStream.range(0, members.size())
                .filter(row -> comparator.compare(members, row, members, row) == 0)
                .toArray();
        IntArrays.quickSort(order, (a, b) -> comparator.compare(members, a, members, b));
        Column sorted = members.gather(order, 0, order.length);
        return value.transform(
                UINT8, column -> ColumnLoops.flags(column.size(), row -> contains(sorted, comparator, column, row)));
    }

    /**
     * Converts the candidates to the value's type and appends them. A number that the type cannot hold equals no value,
     * so it is skipped. A string that cannot be parsed as the type is an error.
     */
    private static void addAll(Column candidates, DataType from, Column members, DataType to) {
        UnaryOperator<Column> conversion =
                (to == STRING ? CastMode.EXPLICIT : CastMode.EXACT).converter(from.baseType(), to);
        for (int row = 0; row < candidates.size(); row++) {
            if (ColumnLoops.isNull(candidates, row)
                    || losesDigits(ColumnLoops.valuesOf(candidates), row, from.baseType(), to)) {
                continue;
            }
            try {
                members.appendRange(
                        conversion.apply(ColumnLoops.valuesOf(candidates).gather(new int[] {row}, 0, 1)), 0, 1);
            } catch (ShardgateException e) {
                if (e.code() != ErrorCode.CANNOT_CONVERT_TYPE && !(to instanceof EnumType)) {
                    throw e;
                }
            }
        }
    }

    private static boolean losesDigits(Column candidates, int row, DataType from, DataType to) {
        return from == FLOAT64
                && to == FLOAT32
                && candidates instanceof LongColumn reals
                && NumericValues.toBits(reals.getDouble(row), to) != reals.get(row);
    }

    private static boolean contains(Column sorted, ValueComparator comparator, Column column, int row) {
        int low = 0;
        int high = sorted.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = comparator.compare(column, row, sorted, middle);
            if (order == 0) {
                return true;
            }
            low = order < 0 ? low : middle + 1;
            high = order < 0 ? middle : high;
        }
        return false;
    }
}
