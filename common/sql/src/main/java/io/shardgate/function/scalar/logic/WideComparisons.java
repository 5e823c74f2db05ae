package io.shardgate.function.scalar.logic;

import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.function.kernel.WideNumber;
import java.util.List;

/** Compares numbers of different types by value, where no type that is held in a long has room for both. */
final class WideComparisons {
    private WideComparisons() {}

    /** The left type is an integer or a decimal. The right one may also be a float, if the left is an integer. */
    static ExpressionNode compare(ExpressionNode left, ExpressionNode right, Comparison operator) {
        boolean leftSigned = NumericValues.isSigned(left.type());
        boolean rightSigned = NumericValues.isSigned(right.type());
        boolean withFloat = TypeTraits.isFloat(right.type());
        int shift = TypeTraits.scale(right.type()) - TypeTraits.scale(left.type());
        return ExpressionNode.of(UINT8, List.of(left, right), (columns, rows) -> {
            WideNumber a = new WideNumber();
            WideNumber b = new WideNumber();
            return ColumnLoops.flags(rows, row -> {
                a.set(columns.get(0), row, leftSigned).scaleUp(shift);
                return operator.holds(
                        withFloat
                                ? compare(a, ((LongColumn) columns.get(1)).getDouble(row), b)
                                : a.compareWith(
                                        b.set(columns.get(1), row, rightSigned).scaleUp(-shift)));
            });
        });
    }

    private static int compare(WideNumber integer, double real, WideNumber scratch) {
        if (Double.isNaN(real)) {
            return ValueComparator.UNORDERED;
        }
        int order = integer.compareWith(scratch.setTruncated(real));
        return order != 0 ? order : ValueComparator.compareDoubles(NumericValues.truncate(real), real);
    }
}
