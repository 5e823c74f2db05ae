package io.shardgate.function.scalar.logic;

import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.NullPropagation;
import io.shardgate.function.eval.NumberLiterals;
import io.shardgate.function.eval.TupleNodes;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.EnumType;
import io.shardgate.type.TupleType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.List;
import java.util.Optional;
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
        List<ExpressionNode> elements = elements(value.type(), arguments.all().subList(1, arguments.size()));
        if (elements.stream().allMatch(ExpressionNode::isConstant)) {
            return NullPropagation.bind(List.of(value), present -> inConstants(present.get(0), elements));
        }
        ExpressionNode found = ConditionalFunctions.any(elements.stream()
                .map(element -> ComparisonFunctions.equal(value, element))
                .toList());
        return value.type() instanceof TupleType
                ? ConditionalFunctions.coalesce(List.of(found, ExpressionNode.constant(UINT8, 0)))
                : found;
    }

    /**
     * A list and a tuple are written alike. As in ClickHouse, the depth of the tuples tells them apart: the right side of
     * {@code (a, b) IN (1, 2)} is one element, and the tuple {@code t} in {@code a IN t} is the whole list.
     */
    private static List<ExpressionNode> elements(DataType type, List<ExpressionNode> written) {
        if (written.isEmpty()) {
            return written;
        }
        ExpressionNode first = written.get(0);
        if (written.size() == 1 && first.type() instanceof TupleType list && depth(list) > depth(type)) {
            return IntStream.range(0, list.elements().size())
                    .mapToObj(i -> TupleNodes.element(first, i))
                    .toList();
        }
        boolean isOneTuple = type instanceof TupleType tuple
                && tuple.elements().size() == written.size()
                && written.stream()
                        .map(ExpressionNode::type)
                        .filter(other -> other.baseType() != NOTHING)
                        .limit(1)
                        .allMatch(other -> depth(other) < depth(type));
        return isOneTuple ? List.of(TupleNodes.of(written)) : written;
    }

    private static int depth(DataType type) {
        if (type instanceof ArrayType array) {
            return depth(array.element());
        }
        return type instanceof TupleType tuple ? 1 + depth(tuple.elements().get(0)) : 0;
    }

    private static ExpressionNode inConstants(ExpressionNode value, List<ExpressionNode> elements) {
        DataType type = value.type();
        Column members = type.newColumn();
        for (ExpressionNode written : elements) {
            ExpressionNode element = NumberLiterals.beside(type, written);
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

    /** Converts the candidates to the value's type and appends them, except those that equal no value. */
    private static void addAll(Column candidates, DataType from, Column members, DataType to) {
        for (int row = 0; row < candidates.size(); row++) {
            if (!holdsNull(candidates, row)) {
                converted(candidates.gather(new int[] {row}, 0, 1), from, to)
                        .ifPresent(member -> members.appendRange(member, 0, 1));
            }
        }
    }

    /** Whether the value is NULL, or a tuple with a NULL among its own elements. */
    private static boolean holdsNull(Column column, int row) {
        return column instanceof TupleColumn tuples
                ? tuples.children().stream().anyMatch(child -> ColumnLoops.isNull(child, row))
                : ColumnLoops.isNull(column, row);
    }

    /**
     * Converts one value. A number that the type cannot hold gives nothing, and a string that cannot be parsed as the type
     * is an error.
     */
    private static Optional<Column> converted(Column value, DataType from, DataType to) {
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
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception("IN has a tuple of " + size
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
