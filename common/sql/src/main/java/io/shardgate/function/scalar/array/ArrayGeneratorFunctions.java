package io.shardgate.function.scalar.array;

import static io.shardgate.type.SimpleType.DATE;
import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT16;
import static io.shardgate.type.SimpleType.INT32;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.INT8;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT16;
import static io.shardgate.type.SimpleType.UINT32;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTimeType;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The functions that make empty arrays, arrays of one repeated value, and arrays of consecutive numbers. */
public final class ArrayGeneratorFunctions {
    private ArrayGeneratorFunctions() {}

    public static void register(FunctionRegistry registry) {
        Stream.of(UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64, FLOAT32, FLOAT64, DATE, STRING)
                .forEach(type -> empty(registry, type));
        empty(registry, new DateTimeType(null));
        registry.nullAware(
                "range",
                1,
                3,
                arguments ->
                        arguments.all().stream().anyMatch(node -> node.type().equals(TypeTraits.NULL))
                                ? ExpressionNode.defaultOf(TypeTraits.NULL)
                                : range(arguments.withNodes(arguments.all().stream()
                                        .map(node -> node.cast(node.type().baseType()))
                                        .toList())));
        registry.strict("arrayEnumerate", 1, 1, ArrayGeneratorFunctions::enumerate);
        registry.nullAware("arrayWithConstant", 2, 2, arguments -> {
            ExpressionNode value = ArrayNodes.plain(arguments.get(1));
            ExpressionNode size = arguments.integer(0).castExactly(INT64).map(INT64, count -> {
                if (count < 0) {
                    throw ErrorCode.TOO_LARGE_ARRAY_SIZE.exception("An array cannot have " + count + " elements");
                }
                return count;
            });
            return ArrayShapeFunctions.resize(ExpressionNode.defaultOf(new ArrayType(value.type())), size, value);
        });
    }

    private static void empty(FunctionRegistry registry, DataType element) {
        registry.strict("emptyArray" + element, 0, 0, arguments -> ExpressionNode.defaultOf(new ArrayType(element)));
    }

    private static ExpressionNode enumerate(FunctionArguments arguments) {
        return ArrayNodes.array(arguments, 0).transform(new ArrayType(UINT32), column -> {
            ListColumn lists = (ListColumn) column;
            long[] positions = new long[lists.start(lists.size())];
            for (int row = 0; row < lists.size(); row++) {
                for (int at = lists.start(row); at < lists.end(row); at++) {
                    positions[at] = at - lists.start(row) + 1L;
                }
            }
            return ArrayNodes.withElements(lists, new LongColumn(positions));
        });
    }

    private static ExpressionNode range(FunctionArguments arguments) {
        List<ExpressionNode> given = IntStream.range(0, arguments.size())
                .mapToObj(arguments::integer)
                .toList();
        DataType element = ExpressionNode.commonType(given);
        List<ExpressionNode> bounds = List.of(
                given.size() > 1 ? given.get(0) : ExpressionNode.constant(element, 0),
                given.get(given.size() > 1 ? 1 : 0),
                given.size() > 2 ? given.get(2) : ExpressionNode.constant(element, 1));
        boolean signed = NumericValues.isSigned(element);
        return ExpressionNode.of(new ArrayType(element), bounds, (columns, rows) -> {
            LongColumn numbers = new LongColumn();
            ListColumn lists = new ListColumn(List.of(numbers));
            for (int row = 0; row < rows; row++) {
                long first = ((LongColumn) columns.get(0)).get(row);
                long step = ((LongColumn) columns.get(2)).get(row);
                if (step == 0) {
                    throw RowErrors.inRow(row, ErrorCode.ARGUMENT_OUT_OF_BOUND.exception("The step of range is 0"));
                }
                long count = count(first, ((LongColumn) columns.get(1)).get(row), step, signed);
                ExpressionLimits.checkSize(numbers.byteSize() + Long.BYTES * count);
                for (long i = 0; i < count; i++) {
                    numbers.append(first + i * step);
                }
                lists.endRow();
            }
            return lists;
        });
    }

    /** Counts the numbers of a range, up to the greatest int. */
    private static long count(long first, long end, long step, boolean signed) {
        int direction = signed && step < 0 ? -1 : 1;
        if (direction * (signed ? Long.compare(first, end) : Long.compareUnsigned(first, end)) >= 0) {
            return 0;
        }
        long steps = Long.divideUnsigned(direction * (end - first) - 1, direction * step);
        return steps < 0 || steps >= Integer.MAX_VALUE ? Integer.MAX_VALUE : steps + 1;
    }
}
