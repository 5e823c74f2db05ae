package io.shardgate.function.scalar.array;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.IPV4;
import static io.shardgate.type.SimpleType.IPV6;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;
import static io.shardgate.type.SimpleType.UUID;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.ListColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.scalar.logic.ConditionalFunctions;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.MapType;
import java.util.List;
import java.util.stream.IntStream;

/** The literals of arrays and maps, the functions that measure them and strings, and {@code arrayStringConcat}. */
public final class ArrayAndMapFunctions {
    private ArrayAndMapFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.raw("array", 0, FunctionRegistry.ANY, arguments -> {
            DataType element = ExpressionNode.commonType(arguments.all());
            return build(new ArrayType(element), List.of(element), arguments.all());
        });
        registry.raw("map", 0, FunctionRegistry.ANY, ArrayAndMapFunctions::map);
        registry.strict("length octet_length cardinality", 1, 1, arguments -> length(sized(arguments)));
        registry.strict("empty", 1, 1, arguments -> ConditionalFunctions.not(content(arguments)));
        registry.strict(
                "notEmpty", 1, 1, arguments -> content(arguments).cast(BOOL).reinterpretAs(UINT8));
        registry.strict("arrayStringConcat array_to_string", 1, 2, ArrayAndMapFunctions::join);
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

    /** Builds a number that is 0 for an empty value. One of a fixed width is empty if all its bytes are zero. */
    private static ExpressionNode content(FunctionArguments arguments) {
        DataType type = arguments.type(0);
        if (type == IPV4) {
            return arguments.integer(0);
        } else if (type instanceof JsonType) {
            return length(arguments.get(0)).map(UINT64, length -> length - "{}".length());
        } else if (type instanceof FixedStringType || type == UUID || type == IPV6) {
            return arguments.get(0).measureStrings(UINT8, (bytes, from, to) -> {
                int bits = 0;
                for (int at = from; at < to; at++) {
                    bits |= bytes[at] & 0xFF;
                }
                return bits;
            });
        }
        return length(sized(arguments));
    }

    private static ExpressionNode sized(FunctionArguments arguments) {
        return arguments.type(0) instanceof ArrayType || arguments.type(0) instanceof MapType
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

    /** Builds {@code arrayStringConcat}, which skips NULL elements. */
    private static ExpressionNode join(FunctionArguments arguments) {
        ExpressionNode array = ArrayNodes.array(arguments, 0);
        ValuePrinter printer = TextCodecs.printer(ArrayNodes.elementType(array));
        byte[] separator = arguments.size() > 1 ? arguments.constantBytes(1) : new byte[0];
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
}
