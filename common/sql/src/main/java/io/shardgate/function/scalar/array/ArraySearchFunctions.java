package io.shardgate.function.scalar.array;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.SharedColumn;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The functions that index and search arrays and maps. Positions count from 1. A missing position or key gives the
 * default of the element type. None of them copies a constant array, or one that a lambda captures, for each row.
 */
public final class ArraySearchFunctions {
    /** Computes a number from the elements {@code [from, to)}, and the value that is wanted in one row. */
    @FunctionalInterface
    private interface Search {
        long in(ValueComparator comparator, Column elements, int from, int to, Column wanted, int row);
    }

    private ArraySearchFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("arrayElement", 2, 2, arguments -> element(arguments, UnaryOperator.identity()));
        registry.strict(
                "arrayElementOrNull",
                2,
                2,
                arguments -> element(
                        arguments,
                        type -> type instanceof ArrayType || type instanceof MapType
                                ? type
                                : TypeTraits.nullable(type)));
        define(registry, "indexOf", ArraySearchFunctions::indexOf);
        define(registry, "has", arguments -> isFound(indexOf(arguments)));
        define(
                registry,
                "countEqual",
                arguments -> search(ArrayNodes.array(arguments, 0), arguments.get(1), ArraySearchFunctions::count));
        define(registry, "mapContains mapContainsKey", ArraySearchFunctions::containsKey);
        define(
                registry,
                "mapContainsValue",
                arguments -> isFound(indexOf(MapFunctions.side(ArrayNodes.map(arguments, 0), 1), arguments.get(1))));
        registry.strict("hasSubstr", 2, 2, ArraySearchFunctions::hasRun);
        define(registry, "arrayRemove array_remove", ArraySearchFunctions::remove);
    }

    /** Defines a search. NULL is a value that it can find, and its result is never LowCardinality. */
    private static void define(FunctionRegistry registry, String names, FunctionRegistry.ScalarFunction search) {
        registry.raw(
                names,
                2,
                2,
                arguments -> search.bind(arguments.withNodes(
                        arguments.all().stream().map(ArrayNodes::plain).toList())));
    }

    private static ExpressionNode element(FunctionArguments arguments, UnaryOperator<DataType> wrapping) {
        ExpressionNode container = container(arguments);
        boolean isMap = container.type() instanceof MapType;
        DataType type =
                wrapping.apply((isMap ? ((MapType) container.type()).value() : ArrayNodes.elementType(container))
                        .withoutLowCardinality());
        ExpressionNode position =
                isMap ? indexOfKey(arguments) : arguments.integer(1).castExactly(INT64);
        return ExpressionNode.lazy(type, List.of(container, position), rows -> {
            SharedColumn shared = container.evaluateShared(rows);
            LongColumn positions = (LongColumn) position.evaluate(rows);
            ListColumn lists = (ListColumn) shared.values();
            return ArrayNodes.oneOfEach(type, lists.child(isMap ? 1 : 0), rows.size(), row -> {
                int start = lists.start(shared.indexOf(row));
                int end = lists.end(shared.indexOf(row));
                long index = positions.get(row);
                long at = index < 0 ? end + index : start + index - 1;
                return at >= start && at < end ? (int) at : -1;
            });
        });
    }

    private static ExpressionNode isFound(ExpressionNode index) {
        return index.cast(BOOL).reinterpretAs(UINT8);
    }

    /** In {@code mapContains}, ClickHouse ignores the padding of FixedString keys, unless the map is a constant. */
    private static ExpressionNode containsKey(FunctionArguments arguments) {
        boolean ignoresPadding = searchedType(container(arguments)).baseType() instanceof FixedStringType
                && !arguments.get(0).isConstant();
        return isFound(ignoresPadding ? indexOf(arguments) : indexOfKey(arguments));
    }

    /** Keys are compared byte for byte, so the padding of a FixedString counts. */
    private static ExpressionNode indexOfKey(FunctionArguments arguments) {
        ExpressionNode container = container(arguments);
        DataType keyType = withPadding(searchedType(container));
        ExpressionNode key = arguments.get(1);
        return indexOf(
                container.reinterpretAs(
                        container.type() instanceof MapType map
                                ? new MapType(keyType, map.value())
                                : new ArrayType(keyType)),
                key.reinterpretAs(withPadding(key.type())));
    }

    /**
     * Replaces FixedString with String. Both have the same layout, and in a String the padding is part of the value.
     */
    private static DataType withPadding(DataType type) {
        if (type.baseType() instanceof FixedStringType) {
            return type.isNullable() ? new NullableType(STRING) : STRING;
        }
        return type;
    }

    private static ExpressionNode indexOf(FunctionArguments arguments) {
        return indexOf(container(arguments), arguments.get(1));
    }

    private static ExpressionNode indexOf(ExpressionNode container, ExpressionNode value) {
        return search(container, value, (comparator, elements, from, to, wanted, row) -> {
            for (int at = from; at < to; at++) {
                if (comparator.compare(elements, at, wanted, row) == 0) {
                    return at - from + 1L;
                }
            }
            return 0;
        });
    }

    private static long count(ValueComparator comparator, Column elements, int from, int to, Column wanted, int row) {
        long count = 0;
        for (int at = from; at < to; at++) {
            count += comparator.compare(elements, at, wanted, row) == 0 ? 1 : 0;
        }
        return count;
    }

    /** Searches an array's elements or a map's keys. In this search NULL equals NULL. */
    private static ExpressionNode search(ExpressionNode container, ExpressionNode value, Search search) {
        DataType element = searchedType(container);
        DataType type = commonType(element, value);
        UnaryOperator<Column> conversion = CastMode.EXPLICIT.converter(element, type);
        ValueComparator comparator = ValueComparator.of(type);
        ExpressionNode converted = value.cast(type);
        return ExpressionNode.lazy(UINT64, List.of(container, converted), rows -> {
            SharedColumn shared = container.evaluateShared(rows);
            SharedColumn wanted = converted.evaluateShared(rows);
            ListColumn lists = (ListColumn) shared.values();
            Column elements = conversion.apply(lists.child(0));
            return ColumnLoops.longs(UINT64, rows.size(), row -> {
                int from = lists.start(shared.indexOf(row));
                int to = lists.end(shared.indexOf(row));
                rows.account(to - from);
                return search.in(comparator, elements, from, to, wanted.values(), wanted.indexOf(row));
            });
        });
    }

    /** Builds the test of whether the second array's elements are in the first, in their order and without a gap. */
    private static ExpressionNode hasRun(FunctionArguments arguments) {
        List<ExpressionNode> arrays = ArrayNodes.ofCommonType(arguments);
        ValueComparator comparator = ValueComparator.of(ArrayNodes.elementType(arrays.get(0)));
        return ExpressionNode.of(UINT8, arrays, (columns, rows) -> {
            ListColumn whole = (ListColumn) columns.get(0);
            ListColumn run = (ListColumn) columns.get(1);
            return ColumnLoops.flags(rows, row -> {
                int length = ArrayNodes.length(run, row);
                int same = 0;
                for (int at = whole.start(row);
                        same < length && at + length <= whole.end(row);
                        at += same == 0 ? 1 : 0) {
                    same = comparator.compare(whole.child(0), at + same, run.child(0), run.start(row) + same) == 0
                            ? same + 1
                            : 0;
                }
                return same == length;
            });
        });
    }

    private static ExpressionNode remove(FunctionArguments arguments) {
        ExpressionNode array = ArrayNodes.array(arguments, 0);
        DataType type = commonType(ArrayNodes.elementType(array), arguments.get(1));
        UnaryOperator<Column> conversion = CastMode.EXPLICIT.converter(ArrayNodes.elementType(array), type);
        ValueComparator comparator = ValueComparator.of(type);
        return ExpressionNode.of(array.type(), List.of(array, arguments.get(1).cast(type)), (columns, rows) -> {
            ListColumn lists = (ListColumn) columns.get(0);
            Column elements = conversion.apply(lists.child(0));
            return ArrayNodes.pick(lists, (row, into) -> {
                for (int at = lists.start(row); at < lists.end(row); at++) {
                    if (comparator.compare(elements, at, columns.get(1), row) != 0) {
                        into.add(at);
                    }
                }
            });
        });
    }

    private static DataType commonType(DataType element, ExpressionNode value) {
        return ExpressionNode.commonType(List.of(ExpressionNode.varying(element, rows -> rows.column(0)), value));
    }

    private static ExpressionNode container(FunctionArguments arguments) {
        return arguments.require(0, type -> type instanceof ArrayType || type instanceof MapType, "an array or a map");
    }

    private static DataType searchedType(ExpressionNode container) {
        return container.type() instanceof MapType map ? map.key() : ArrayNodes.elementType(container);
    }
}
