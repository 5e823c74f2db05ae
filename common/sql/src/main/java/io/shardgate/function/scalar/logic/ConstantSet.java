package io.shardgate.function.scalar.logic;

import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.DataType;
import io.shardgate.type.EnumType;
import io.shardgate.type.TupleType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Constants that are sorted once and then searched by bisection. */
final class ConstantSet {
    private final Column members;
    private final ValueComparator comparator;
    private final int[] order;

    ConstantSet(Column members, DataType type) {
        this.members = members;
        comparator = ValueComparator.of(type);
        // NaN equals nothing, not even itself, and has no place in the order.
        order = IntStream.range(0, members.size())
                .filter(row -> comparator.compare(members, row, members, row) == 0)
                .toArray();
        IntArrays.stableSort(order, (a, b) -> comparator.compare(members, a, members, b));
    }

    /** Returns the index of the first member that equals the value, or -1. */
    int indexOf(Column values, int row) {
        int found = -1;
        int low = 0;
        int high = order.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            int result = comparator.compare(values, row, members, order[middle]);
            found = result == 0 ? order[middle] : found;
            low = result <= 0 ? low : middle + 1;
            high = result <= 0 ? middle : high;
        }
        return found;
    }

    /**
     * Converts one constant to the type of the values that are sought. A number that the type cannot hold gives nothing, and a string that cannot be parsed as the type
     * is an error.
     */
    static Optional<Column> converted(Column value, DataType from, DataType to) {
        if (from instanceof TupleType source && to instanceof TupleType target) {
            return convertedTuple((TupleColumn) value, source, target);
        }
        if (ColumnLoops.isNull(value, 0)) {
            return to.isNullable() ? Optional.of(ColumnLoops.defaults(to, 1)) : Optional.empty();
        }
        if (to.baseType() == NOTHING || losesDigits(ColumnLoops.valuesOf(value), from.baseType(), to.baseType())) {
            return Optional.empty();
        }
        UnaryOperator<Column> conversion =
                (to.baseType() == STRING ? CastMode.EXPLICIT : CastMode.EXACT).converter(from, to);
        try {
            return Optional.of(conversion.apply(value));
        } catch (ShardgateException e) {
            if (e.code() != ErrorCode.CANNOT_CONVERT_TYPE && !(to.baseType() instanceof EnumType)) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static Optional<Column> convertedTuple(TupleColumn value, TupleType from, TupleType to) {
        int size = to.elements().size();
        if (from.elements().size() != size) {
            throw ErrorCode.INCORRECT_ELEMENT_OF_SET.exception("IN has a tuple of " + size
                    + " elements on its left, and one of " + from.elements().size() + " on its right");
        }
        List<Column> elements = IntStream.range(0, size)
                .mapToObj(i -> converted(
                        value.child(i), from.elements().get(i), to.elements().get(i)))
                .flatMap(Optional::stream)
                .toList();
        return elements.size() == size ? Optional.of(new TupleColumn(elements)) : Optional.empty();
    }

    private static boolean losesDigits(Column value, DataType from, DataType to) {
        return from == FLOAT64
                && to == FLOAT32
                && value instanceof LongColumn reals
                && NumericValues.toBits(reals.getDouble(0), to) != reals.get(0);
    }
}
