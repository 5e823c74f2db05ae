package io.shardgate.function.scalar.array;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.function.scalar.logic.ConditionalFunctions;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The functions that build, measure, index and search arrays and maps. Positions count from 1. A missing position or
 * key gives the default of the element type.
 */
public final class ArrayAndMapFunctions {
    private ArrayAndMapFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.raw("array", 0, FunctionRegistry.ANY, arguments -> {
            DataType element = ExpressionNode.commonType(arguments.all());
            return build(new ArrayType(element), List.of(element), arguments.all());
        });
        registry.raw("map", 0, FunctionRegistry.ANY, ArrayAndMapFunctions::map);
        registry.strict("length", 1, 1, arguments -> length(sized(arguments)));
        registry.strict("empty", 1, 1, arguments -> ConditionalFunctions.not(length(sized(arguments))));
        registry.strict(
                "notEmpty",
                1,
                1,
                arguments -> length(sized(arguments)).cast(BOOL).reinterpretAs(UINT8));
        registry.strict("arrayElement", 2, 2, ArrayAndMapFunctions::element);
        registry.nullAware("indexOf", 2, 2, ArrayAndMapFunctions::indexOf);
        registry.nullAware("has", 2, 2, arguments -> isFound(indexOf(arguments)));
        registry.nullAware("mapContains", 2, 2, ArrayAndMapFunctions::containsKey);
        registry.strict("mapKeys", 1, 1, arguments -> keysOrValues(arguments, 0));
        registry.strict("mapValues", 1, 1, arguments -> keysOrValues(arguments, 1));
        registry.strict("arrayConcat", 1, FunctionRegistry.ANY, ArrayAndMapFunctions::concat);
        registry.strict("arrayStringConcat", 1, 2, ArrayAndMapFunctions::join);
    }

    /** Builds the length of a string in bytes, or of an array or a map in elements. */
    public static ExpressionNode length(ExpressionNode node) {
        return node.transform(
                UINT64,
                column -> ColumnLoops.longs(
                        UINT64,
                        column.size(),
                        row -> column instanceof ListColumn lists
                                ? lists.end(row) - lists.start(row)
                                : ((BytesColumn) column).length(row)));
    }

    public static ExpressionNode concat(FunctionArguments arguments) {
        DataType type = ExpressionNode.commonType(arguments.all());
        arguments.require(0, ArrayType.class::isInstance, "an array");
        return ExpressionNode.of(
                type, arguments.all().stream().map(node -> node.cast(type)).toList(), (columns, rows) -> {
                    ListColumn result = (ListColumn) type.newColumn();
                    for (int row = 0; row < rows; row++) {
                        for (int i = 0; i < columns.size(); i++) {
                            ListColumn part = (ListColumn) columns.get(i);
                            result.child(0).appendRange(part.child(0), part.start(row), part.end(row));
                        }
                        result.endRow();
                    }
                    return result;
                });
    }

    private static ExpressionNode sized(FunctionArguments arguments) {
        return TypeTraits.isComposite(arguments.type(0))
                ? arguments.get(0)
                : arguments.require(0, TextCodecs::isString, "a string, an array or a map");
    }

    private static ExpressionNode map(FunctionArguments arguments) {
        if (arguments.size() % 2 != 0) {
            throw arguments.wrongCount("an even number of");
        }
        List<DataType> sides = IntStream.range(0, 2)
                .mapToObj(side -> ExpressionNode.commonType(IntStream.range(0, arguments.size() / 2)
                        .mapToObj(entry -> arguments.get(2 * entry + side))
                        .toList()))
                .toList();
        return build(new MapType(sides.get(0), sides.get(1)), sides, arguments.all());
    }

    /** Builds an array or a map literal. The values of a map alternate between its keys and its values. */
    private static ExpressionNode build(DataType type, List<DataType> children, List<ExpressionNode> values) {
        List<ExpressionNode> converted = IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i).cast(children.get(i % children.size())))
                .toList();
        return ExpressionNode.of(type, converted, (columns, rows) -> {
            ListColumn lists = (ListColumn) type.newColumn();
            for (int row = 0; row < rows; row++) {
                for (int i = 0; i < columns.size(); i++) {
                    lists.child(i % children.size()).appendRange(columns.get(i), row, row + 1);
                }
                lists.endRow();
            }
            return lists;
        });
    }

    private static ExpressionNode element(FunctionArguments arguments) {
        List<DataType> children = children(arguments);
        int child = children.size() - 1;
        DataType type = children.get(child).withoutLowCardinality();
        ExpressionNode position = arguments.type(0) instanceof MapType
                ? indexOfKey(arguments)
                : arguments.integer(1).castExactly(INT64);
        return ExpressionNode.of(type, List.of(arguments.get(0), position), (columns, rows) -> {
            ListColumn lists = (ListColumn) columns.get(0);
            Column result = type.newColumn();
            for (int row = 0; row < rows; row++) {
                long index = ((LongColumn) columns.get(1)).get(row);
                long at = index < 0 ? lists.end(row) + index : lists.start(row) + index - 1;
                if (at >= lists.start(row) && at < lists.end(row)) {
                    result.appendRange(lists.child(child), (int) at, (int) at + 1);
                } else {
                    type.appendDefault(result);
                }
            }
            return result;
        });
    }

    private static ExpressionNode isFound(ExpressionNode index) {
        return index.cast(BOOL).reinterpretAs(UINT8);
    }

    /** In {@code mapContains}, ClickHouse ignores the padding of FixedString keys, unless the map is a constant. */
    private static ExpressionNode containsKey(FunctionArguments arguments) {
        boolean ignoresPadding = children(arguments).get(0).baseType() instanceof FixedStringType
                && !arguments.get(0).isConstant();
        return isFound(ignoresPadding ? indexOf(arguments) : indexOfKey(arguments));
    }

    /** Keys are compared byte for byte, so the padding of a FixedString counts. */
    private static ExpressionNode indexOfKey(FunctionArguments arguments) {
        ExpressionNode key = arguments.get(1);
        return indexOf(
                arguments.get(0), withPadding(children(arguments).get(0)), key.reinterpretAs(withPadding(key.type())));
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
        return indexOf(arguments.get(0), children(arguments).get(0), arguments.get(1));
    }

    /** Searches an array's elements or a map's keys. In this search NULL equals NULL. */
    private static ExpressionNode indexOf(ExpressionNode container, DataType element, ExpressionNode wanted) {
        DataType type =
                ExpressionNode.commonType(List.of(ExpressionNode.varying(element, rows -> rows.column(0)), wanted));
        UnaryOperator<Column> conversion = CastMode.EXPLICIT.converter(element, type);
        ValueComparator comparator = ValueComparator.of(type);
        return ExpressionNode.of(UINT64, List.of(container, wanted.cast(type)), (columns, rows) -> {
            ListColumn lists = (ListColumn) columns.get(0);
            Column elements = conversion.apply(lists.child(0));
            return ColumnLoops.longs(UINT64, rows, row -> {
                for (int at = lists.start(row); at < lists.end(row); at++) {
                    if (comparator.compare(elements, at, columns.get(1), row) == 0) {
                        return at - lists.start(row) + 1L;
                    }
                }
                return 0;
            });
        });
    }

    private static ExpressionNode keysOrValues(FunctionArguments arguments, int side) {
        ExpressionNode map = arguments.require(0, MapType.class::isInstance, "a map");
        return map.transform(
                new ArrayType(children(arguments).get(side).withoutLowCardinality()),
                column -> ColumnLoops.withChildren((ListColumn) column, List.of(((ListColumn) column).child(side))));
    }

    /** Builds {@code arrayStringConcat}, which skips NULL elements. */
    private static ExpressionNode join(FunctionArguments arguments) {
        ExpressionNode array = arguments.require(0, ArrayType.class::isInstance, "an array");
        ValuePrinter printer = TextCodecs.printer(children(arguments).get(0));
        byte[] separator = (arguments.size() > 1 ? arguments.constantString(1) : "").getBytes(UTF_8);
        return array.transform(
                STRING,
                column -> ColumnLoops.strings(column.size(), (row, into) -> {
                    ListColumn lists = (ListColumn) column;
                    int written = 0;
                    for (int at = lists.start(row); at < lists.end(row); at++) {
                        if (!ColumnLoops.isNull(lists.child(0), at)) {
                            ExpressionLimits.checkSize(into.end());
                            printer.print(lists.child(0), at, written++ == 0 ? into : into.append(separator));
                        }
                    }
                }));
    }

    private static List<DataType> children(FunctionArguments arguments) {
        DataType type = arguments
                .require(0, TypeTraits::isComposite, "an array or a map")
                .type();
        return type instanceof MapType map ? List.of(map.key(), map.value()) : List.of(((ArrayType) type).element());
    }
}
