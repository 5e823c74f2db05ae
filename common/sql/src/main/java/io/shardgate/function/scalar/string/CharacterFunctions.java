package io.shardgate.function.scalar.string;

import static io.shardgate.function.eval.FunctionRegistry.ANY;
import static io.shardgate.type.SimpleType.INT32;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.Utf8;
import java.util.List;
import java.util.stream.IntStream;

/** The functions that trim, check, mend and exchange the single bytes or characters of a string. */
public final class CharacterFunctions {
    private static final int REPLACEMENT_CHARACTER = 0xFFFD;
    private static final int DELETED = -1;

    private CharacterFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("trimBoth trim", 1, 2, arguments -> trim(arguments, /* left= */ true, /* right= */ true));
        registry.strict("trimLeft ltrim", 1, 2, arguments -> trim(arguments, /* left= */ true, /* right= */ false));
        registry.strict("trimRight rtrim", 1, 2, arguments -> trim(arguments, /* left= */ false, /* right= */ true));
        registry.strict(
                "isValidUTF8",
                1,
                1,
                arguments -> arguments
                        .string(0)
                        .measureStrings(UINT8, (bytes, from, to) -> Utf8.isValid(bytes, from, to) ? 1 : 0));
        registry.strict(
                "ascii",
                1,
                1,
                arguments -> arguments
                        .string(0)
                        .measureStrings(INT32, (bytes, from, to) -> from < to ? bytes[from] & 0xFF : 0));
        registry.strict("char", 1, ANY, CharacterFunctions::ofCodes);
        registry.strict("toValidUTF8", 1, 1, arguments -> arguments.string(0).mapStrings(CharacterFunctions::mend));
        registry.strict("reverseUTF8", 1, 1, arguments -> arguments.string(0).mapStrings(CharacterFunctions::reverse));
        registry.strict(
                "initcap",
                1,
                1,
                arguments -> arguments
                        .string(0)
                        .mapStrings(CharacterFunctions::capitalize)
                        .cast(arguments.type(0)));
        registry.strict("translate", 3, 3, CharacterFunctions::translate);
        registry.strict("appendTrailingCharIfAbsent", 2, 2, arguments -> {
            byte[] last = arguments.constantBytes(1);
            if (last.length != 1) {
                throw arguments.badArguments("appends one byte, not " + last.length);
            }
            return arguments.string(0).mapStrings((bytes, from, to, into) -> {
                into.append(bytes, from, to);
                if (from < to && bytes[to - 1] != last[0]) {
                    into.append(last);
                }
            });
        });
    }

    /** As in ClickHouse, the second argument is a set of bytes, and is a space if it is left out. */
    private static ExpressionNode trim(FunctionArguments arguments, boolean left, boolean right) {
        boolean[] isTrimmed = new boolean[256];
        for (byte b : arguments.size() > 1 ? arguments.constantBytes(1) : new byte[] {' '}) {
            isTrimmed[b & 0xFF] = true;
        }
        return arguments.string(0).mapStrings((bytes, from, to, into) -> {
            int start = from;
            int end = to;
            while (left && start < end && isTrimmed[bytes[start] & 0xFF]) {
                start++;
            }
            while (right && start < end && isTrimmed[bytes[end - 1] & 0xFF]) {
                end--;
            }
            into.append(bytes, start, end);
        });
    }

    private static ExpressionNode ofCodes(FunctionArguments arguments) {
        List<ExpressionNode> codes = IntStream.range(0, arguments.size())
                .mapToObj(i -> arguments.number(i).cast(INT64))
                .toList();
        return ExpressionNode.of(
                STRING,
                codes,
                (columns, rows) -> ColumnLoops.strings(rows, (row, into) -> {
                    for (int i = 0; i < columns.size(); i++) {
                        into.append((int) ((LongColumn) columns.get(i)).get(row));
                    }
                }));
    }

    /** Each run of invalid bytes becomes one U+FFFD. */
    private static void mend(byte[] bytes, int from, int to, TextBuffer into) {
        for (int start = from; start < to; ) {
            int end = Utf8.endOfValid(bytes, start, to);
            into.append(bytes, start, end);
            if (end < to && (end > start || start == from)) {
                Utf8.encode(REPLACEMENT_CHARACTER, into);
            }
            start = end + 1;
        }
    }

    private static void reverse(byte[] bytes, int from, int to, TextBuffer into) {
        int end = into.extend(to - from) + to - from;
        for (int at = from; at < to; ) {
            int length = StringFunctions.nextCharacter(bytes, at, to) - at;
            end -= length;
            System.arraycopy(bytes, at, into.bytes(), end, length);
            at += length;
        }
    }

    /** A word consists of ASCII letters and digits. */
    private static void capitalize(byte[] bytes, int from, int to, TextBuffer into) {
        for (int at = from; at < to; at++) {
            boolean inWord = at > from && bytes[at - 1] > 0 && Character.isLetterOrDigit(bytes[at - 1]);
            into.append(
                    bytes[at] < 0
                            ? bytes[at]
                            : inWord ? Character.toLowerCase(bytes[at]) : Character.toUpperCase(bytes[at]));
        }
    }

    /** A character for which the third argument is too short is deleted. */
    private static ExpressionNode translate(FunctionArguments arguments) {
        byte[] sources = arguments.constantBytes(1);
        byte[] targets = arguments.constantBytes(2);
        if (targets.length > sources.length) {
            throw arguments.badArguments("has more replacements than characters to replace");
        }
        int[] table = IntStream.range(0, 256).toArray();
        for (int i = 0; i < sources.length; i++) {
            if (sources[i] < 0 || (i < targets.length && targets[i] < 0)) {
                throw arguments.badArguments("exchanges only ASCII characters");
            }
            table[sources[i]] = i < targets.length ? targets[i] : DELETED;
        }
        return arguments.string(0).mapStrings((bytes, from, to, into) -> {
            for (int at = from; at < to; at++) {
                if (table[bytes[at] & 0xFF] != DELETED) {
                    into.append(table[bytes[at] & 0xFF]);
                }
            }
        });
    }
}
