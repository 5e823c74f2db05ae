package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.scalar.array.ArrayAndMapFunctions;
import io.shardgate.text.Utf8;
import java.util.List;
import java.util.function.BiFunction;

/** The functions that slice, pad and repeat strings. They count bytes, unless their names end in UTF8. */
public final class SubstringFunctions {
    /** The unit in which a string's positions are counted. */
    private enum PositionUnit {
        BYTES,
        CHARACTERS;

        long length(byte[] bytes, int from, int to) {
            if (this == BYTES) {
                return (long) to - from;
            }
            int length = 0;
            for (int at = from; at < to; at = StringFunctions.nextCharacter(bytes, at, to)) {
                length++;
            }
            return length;
        }

        /**
         * Returns the byte offset that is {@code count} positions after {@code from}. It must lie inside the string.
         */
        int skip(byte[] bytes, int from, int to, long count) {
            if (this == BYTES) {
                return from + (int) count;
            }
            int at = from;
            for (long i = 0; i < count; i++) {
                at = StringFunctions.nextCharacter(bytes, at, to);
            }
            return at;
        }
    }

    private SubstringFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict(
                "lengthUTF8 char_length character_length",
                1,
                1,
                arguments -> arguments.string(0).measureStrings(UINT64, Utf8::countCharacters));
        substrings(registry, "", PositionUnit.BYTES);
        substrings(registry, "UTF8", PositionUnit.CHARACTERS);
        registry.strict("substr mid", 2, 3, arguments -> substring(arguments, PositionUnit.BYTES));
        registry.strict("leftPad lpad", 2, 3, arguments -> pad(arguments, (padding, text) -> List.of(padding, text)));
        registry.strict("rightPad rpad", 2, 3, arguments -> pad(arguments, (padding, text) -> List.of(text, padding)));
        registry.strict("space", 1, 1, arguments -> cycle(ExpressionNode.constant(" "), count(arguments, 0)));
        registry.strict(
                "repeat",
                2,
                2,
                arguments -> cycle(
                        arguments.string(0),
                        arguments
                                .integer(1)
                                .zip(ArrayAndMapFunctions.length(arguments.get(0)), INT64, Math::multiplyExact)));
    }

    private static void substrings(FunctionRegistry registry, String suffix, PositionUnit unit) {
        ExpressionNode everything = ExpressionNode.constant(INT64, Integer.MAX_VALUE);
        registry.strict("substring" + suffix, 2, 3, arguments -> substring(arguments, unit));
        registry.strict(
                "left" + suffix,
                2,
                2,
                arguments -> slice(arguments.string(0), ExpressionNode.constant(INT64, 1), count(arguments, 1), unit));
        registry.strict(
                "right" + suffix,
                2,
                2,
                arguments -> slice(
                        arguments.string(0),
                        count(arguments, 1).map(INT64, count -> count < 0 ? 1 - count : -count),
                        everything,
                        unit));
    }

    private static ExpressionNode substring(FunctionArguments arguments, PositionUnit unit) {
        ExpressionNode length =
                arguments.size() > 2 ? count(arguments, 2) : ExpressionNode.constant(INT64, Integer.MAX_VALUE);
        return slice(arguments.string(0), count(arguments, 1), length, unit);
    }

    /** Clamps a position or a length to the range of an int. No string is longer, so the result does not change. */
    static ExpressionNode count(FunctionArguments arguments, int index) {
        return arguments
                .integer(index)
                .mapDoubles(count -> Math.max(-Integer.MAX_VALUE, Math.min(Integer.MAX_VALUE, count)))
                .cast(INT64);
    }

    /** A position counts from 1, or backwards from -1. A negative length leaves out that many positions at the end. */
    private static ExpressionNode slice(
            ExpressionNode string, ExpressionNode position, ExpressionNode length, PositionUnit unit) {
        return ExpressionNode.of(
                STRING,
                List.of(string, position, length),
                (columns, rows) -> ColumnLoops.strings(rows, (row, into) -> {
                    BytesColumn strings = (BytesColumn) columns.get(0);
                    long first = ((LongColumn) columns.get(1)).get(row);
                    long count = ((LongColumn) columns.get(2)).get(row);
                    long size = unit.length(strings.bytes(), strings.start(row), strings.end(row));
                    long start = first > 0 ? first - 1 : size + first;
                    long end = count < 0
                            ? size + count
                            : count == Integer.MAX_VALUE ? size : Math.min(size, start + count);
                    if (Math.max(start, 0) < end) {
                        into.append(
                                strings.bytes(),
                                unit.skip(strings.bytes(), strings.start(row), strings.end(row), Math.max(start, 0)),
                                unit.skip(strings.bytes(), strings.start(row), strings.end(row), end));
                    }
                }));
    }

    private static ExpressionNode pad(
            FunctionArguments arguments, BiFunction<ExpressionNode, ExpressionNode, List<ExpressionNode>> order) {
        ExpressionNode width = count(arguments, 1).map(INT64, count -> Math.max(count, 0));
        ExpressionNode text = slice(arguments.string(0), ExpressionNode.constant(INT64, 1), width, PositionUnit.BYTES);
        ExpressionNode missing =
                width.zip(ArrayAndMapFunctions.length(arguments.get(0)), INT64, (wanted, length) -> wanted - length);
        return StringFunctions.concat(order.apply(
                cycle(arguments.size() > 2 ? arguments.string(2) : ExpressionNode.constant(" "), missing), text));
    }

    /** Repeats the string until the result has exactly {@code length} bytes. */
    private static ExpressionNode cycle(ExpressionNode string, ExpressionNode length) {
        return ExpressionNode.of(
                STRING,
                List.of(string, length),
                (columns, rows) -> ColumnLoops.strings(rows, (row, into) -> {
                    BytesColumn strings = (BytesColumn) columns.get(0);
                    long wanted = strings.length(row) == 0 ? 0 : ((LongColumn) columns.get(1)).get(row);
                    ExpressionLimits.checkSize(wanted);
                    while (into.end() < wanted) {
                        into.append(
                                strings.bytes(),
                                strings.start(row),
                                strings.start(row) + (int) Math.min(strings.length(row), wanted - into.end()));
                    }
                }));
    }
}
