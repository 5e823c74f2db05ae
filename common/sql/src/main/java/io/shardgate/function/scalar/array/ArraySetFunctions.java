package io.shardgate.function.scalar.array;

import static io.shardgate.function.eval.FunctionRegistry.ANY;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.UINT32;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.SharedColumn;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import java.util.Comparator;
import java.util.List;

/** The functions that find an array's equal elements, or those that it shares with other arrays. */
public final class ArraySetFunctions {
    /** Computes a result from arrays, and from the index of the first equal element for each of their elements. */
    @FunctionalInterface
    private interface DuplicatesKernel {
        Column apply(ListColumn arrays, int[] first);
    }

    private ArraySetFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("arrayDistinct", 1, 1, ArraySetFunctions::distinct);
        registry.strict(
                "arrayUniq",
                1,
                ANY,
                arguments -> ofDuplicates(
                        arguments, UINT32, (arrays, first) -> ArrayNodes.count(arrays, at -> first[at] == at)));
        DataType positions = new ArrayType(UINT32);
        registry.strict(
                "arrayEnumerateUniq",
                1,
                ANY,
                arguments -> ofDuplicates(arguments, positions, ArraySetFunctions::numberOccurrences));
        registry.strict(
                "arrayEnumerateDense",
                1,
                ANY,
                arguments -> ofDuplicates(arguments, positions, ArraySetFunctions::numberDistinct));
        registry.higherOrder("arrayCompact", 1, ANY, ArraySetFunctions::compact);
        registry.strict("arrayIntersect", 1, ANY, ArraySetFunctions::intersect);
        registry.strict("arrayExcept", 2, 2, arguments -> {
            List<ExpressionNode> arrays = ArrayNodes.ofCommonType(arguments);
            return keepIf(false, arrays.get(0), arrays.get(1), ArrayNodes.elementType(arrays.get(0)))
                    .cast(ArrayNodes.array(arguments, 0).type());
        });
        registry.strict("hasAny", 2, 2, arguments -> has(arguments, /* all= */ false));
        registry.strict("hasAll", 2, 2, arguments -> has(arguments, /* all= */ true));
    }

    /** Keeps the elements of arrays, or the entries of maps, for which "is in the other" has the wanted value. */
    static ExpressionNode keepIf(boolean isInOther, ExpressionNode source, ExpressionNode other, DataType element) {
        ValueComparator order = ElementOrders.identity(element);
        return ExpressionNode.lazy(source.type(), List.of(source, other), rows -> {
            ListColumn lists = (ListColumn) source.evaluate(rows);
            SharedColumn others = other.evaluateShared(rows);
            SortedArrays sorted = new SortedArrays((ListColumn) others.values(), order);
            return ArrayNodes.pick(lists, (row, into) -> {
                for (int at = lists.start(row); at < lists.end(row); at++) {
                    if (sorted.contains(others.indexOf(row), lists.child(0), at) == isInOther) {
                        into.add(at);
                    }
                }
            });
        });
    }

    /** Several arrays count as one array of tuples. */
    private static ExpressionNode ofDuplicates(FunctionArguments arguments, DataType type, DuplicatesKernel kernel) {
        return ofDuplicates(
                arguments.size() == 1 ? ArrayNodes.array(arguments, 0) : ArrayShapeFunctions.zip(arguments),
                type,
                kernel);
    }

    private static ExpressionNode ofDuplicates(ExpressionNode array, DataType type, DuplicatesKernel kernel) {
        ValueComparator order = ElementOrders.identity(ArrayNodes.elementType(array));
        return array.transform(
                type,
                column -> kernel.apply((ListColumn) column, SortedArrays.firstOccurrences((ListColumn) column, order)));
    }

    /** Keeps the first of each group of equal elements, and drops NULLs. */
    private static ExpressionNode distinct(FunctionArguments arguments) {
        DataType element = ArrayNodes.elementType(ArrayNodes.array(arguments, 0));
        return ofDuplicates(arguments, new ArrayType(element.baseType()), (arrays, first) -> {
            ListColumn kept =
                    ArrayNodes.filter(arrays, at -> first[at] == at && !ColumnLoops.isNull(arrays.child(0), at));
            return ArrayNodes.withElements(kept, ColumnLoops.valuesOf(kept.child(0)));
        });
    }

    private static Column numberOccurrences(ListColumn arrays, int[] first) {
        int[] seen = new int[first.length];
        return ArrayNodes.withElements(arrays, ColumnLoops.longs(UINT32, first.length, at -> ++seen[first[at]]));
    }

    private static Column numberDistinct(ListColumn arrays, int[] first) {
        long[] numbers = new long[first.length];
        for (int row = 0; row < arrays.size(); row++) {
            int distinct = 0;
            for (int at = arrays.start(row); at < arrays.end(row); at++) {
                numbers[at] = first[at] == at ? ++distinct : numbers[first[at]];
            }
        }
        return ArrayNodes.withElements(arrays, new LongColumn(numbers));
    }

    /** Drops each element that equals the one before it. */
    private static ExpressionNode compact(FunctionArguments arguments) {
        ElementLambda lambda = ElementLambda.optional(arguments);
        DataType type = lambda.resultType();
        ValueComparator order =
                TypeTraits.isFloat(type) ? ElementOrders.identity(type) : ElementOrders.sorting(type, 1);
        return lambda.build(
                lambda.arrayType(),
                (arrays, keys) -> ArrayNodes.pick(arrays, (row, into) -> {
                    for (int at = arrays.start(row); at < arrays.end(row); at++) {
                        if (at == arrays.start(row) || order.compare(keys, at - 1, keys, at) != 0) {
                            into.add(at);
                        }
                    }
                }));
    }

    /** Keeps the distinct elements of the first array that are in all the others, in their order. */
    private static ExpressionNode intersect(FunctionArguments arguments) {
        List<ExpressionNode> given = ArrayNodes.arrays(arguments);
        List<DataType> elements = given.stream().map(ArrayNodes::elementType).toList();
        if (elements.contains(NOTHING)) {
            return ExpressionNode.defaultOf(new ArrayType(NOTHING));
        }
        List<ExpressionNode> arrays = ArrayNodes.ofCommonType(arguments);
        DataType common = ArrayNodes.elementType(arrays.get(0));
        ExpressionNode shared = ofDuplicates(
                arrays.get(0),
                new ArrayType(common),
                (lists, first) -> ArrayNodes.filter(lists, at -> first[at] == at));
        for (int i = 1; i < arrays.size(); i++) {
            ExpressionLimits.checkDepth(i);
            shared = keepIf(true, shared, arrays.get(i), common);
        }
        return shared.cast(new ArrayType(narrowest(elements, common.baseType())));
    }

    /** A shared element fits the type of every array, so ClickHouse gives the result the narrowest of those. */
    private static DataType narrowest(List<DataType> elements, DataType common) {
        DataType base =
                elements.stream().map(DataType::baseType).allMatch(type -> type.isInteger() || TypeTraits.isFloat(type))
                        ? elements.stream()
                                .map(DataType::baseType)
                                .min(Comparator.comparing(TypeTraits::isFloat)
                                        .thenComparing(NumericValues::width)
                                        .thenComparing(NumericValues::isSigned))
                                .orElseThrow()
                        : common;
        return elements.stream().allMatch(DataType::isNullable) ? TypeTraits.nullable(base) : base;
    }

    private static ExpressionNode has(FunctionArguments arguments, boolean all) {
        List<ExpressionNode> arrays = ArrayNodes.ofCommonType(arguments);
        DataType element = ArrayNodes.elementType(arrays.get(0));
        ValueComparator order = ElementOrders.sorting(element, 1);
        ValueComparator equality = ValueComparator.of(element);
        return ExpressionNode.lazy(UINT8, arrays, rows -> {
            SharedColumn searched = arrays.get(0).evaluateShared(rows);
            SortedArrays sorted = new SortedArrays((ListColumn) searched.values(), order);
            SharedColumn wanted = arrays.get(1).evaluateShared(rows);
            ListColumn lists = (ListColumn) wanted.values();
            Column values = lists.child(0);
            return ColumnLoops.flags(rows.size(), row -> {
                rows.account(ArrayNodes.length(lists, wanted.indexOf(row)));
                for (int at = lists.start(wanted.indexOf(row)); at < lists.end(wanted.indexOf(row)); at++) {
                    // NaN has a place in the sorted array, but equals nothing.
                    boolean found = sorted.contains(searched.indexOf(row), values, at)
                            && equality.compare(values, at, values, at) == 0;
                    if (found != all) {
                        return found;
                    }
                }
                return all;
            });
        });
    }
}
