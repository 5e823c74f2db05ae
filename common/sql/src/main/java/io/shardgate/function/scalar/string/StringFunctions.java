package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.BytesColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.StringOperator;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.scalar.array.ArrayNodes;
import io.shardgate.function.scalar.array.ArrayShapeFunctions;
import io.shardgate.function.scalar.array.MapFunctions;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.Utf8;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.MapType;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The functions that join and reverse strings, and that change their letter case. */
public final class StringFunctions {

    private StringFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("concat concatAssumeInjective", 1, FunctionRegistry.ANY, StringFunctions::concatAny);
        registry.strict(
                "concatWithSeparator concat_ws",
                2,
                FunctionRegistry.ANY,
                arguments -> concat(arguments.all().stream()
                        .skip(1)
                        .flatMap(part -> Stream.of(arguments.string(0), part))
                        .skip(1)
                        .toList()));
        registry.strict(
                "lower lcase",
                1,
                1,
                arguments -> arguments.string(0).mapStrings(asciiCase('A', 'Z')).cast(arguments.type(0)));
        registry.strict(
                "upper ucase",
                1,
                1,
                arguments -> arguments.string(0).mapStrings(asciiCase('a', 'z')).cast(arguments.type(0)));
        registry.strict("lowerUTF8", 1, 1, arguments -> lowerCase(arguments.string(0)));
        registry.strict(
                "upperUTF8",
                1,
                1,
                arguments -> arguments
                        .string(0)
                        .mapStrings(unicodeCase(asciiCase('a', 'z'), text -> text.toUpperCase(Locale.ROOT))));
        registry.strict(
                "reverse",
                1,
                1,
                arguments -> arguments.type(0) instanceof ArrayType
                        ? ArrayShapeFunctions.reverse(arguments)
                        : arguments
                                .string(0)
                                .mapStrings(StringFunctions::reverse)
                                .cast(arguments.type(0)));
    }

    static ExpressionNode lowerCase(ExpressionNode string) {
        return string.mapStrings(unicodeCase(asciiCase('A', 'Z'), text -> text.toLowerCase(Locale.ROOT)));
    }

    static ExpressionNode asciiLowerCase(ExpressionNode string) {
        return string.mapStrings(asciiCase('A', 'Z'));
    }

    static int nextCharacter(byte[] bytes, int at, int to) {
        return at + Math.max(1, Utf8.sequenceLength(bytes, at, to));
    }

    static ExpressionNode concat(List<ExpressionNode> parts) {
        List<ExpressionNode> strings = parts.stream()
                .map(part -> TextCodecs.isString(part.type()) ? part : part.cast(STRING))
                .toList();
        return ExpressionNode.of(
                STRING,
                strings,
                (columns, rows) -> ColumnLoops.strings(rows, (row, into) -> {
                    for (int i = 0; i < columns.size(); i++) {
                        BytesColumn part = (BytesColumn) columns.get(i);
                        ExpressionLimits.checkSize((long) into.end() + part.length(row));
                        into.append(part.bytes(), part.start(row), part.end(row));
                    }
                }));
    }

    private static ExpressionNode concatAny(FunctionArguments arguments) {
        if (arguments.type(0) instanceof ArrayType) {
            return ArrayShapeFunctions.concat(
                    arguments.all().stream().map(ArrayNodes::plain).toList());
        }
        return arguments.type(0) instanceof MapType ? MapFunctions.concat(arguments) : concat(arguments.all());
    }

    private static StringOperator asciiCase(char first, char last) {
        return (bytes, from, to, into) -> {
            for (int at = from; at < to; at++) {
                into.append(bytes[at] >= first && bytes[at] <= last ? bytes[at] ^ ' ' : bytes[at]);
            }
        };
    }

    /** Only text that is not ASCII is decoded to a {@link String}. Bytes that are not UTF-8 stay as they are. */
    private static StringOperator unicodeCase(StringOperator ascii, UnaryOperator<String> change) {
        return (bytes, from, to, into) -> {
            int at = from;
            while (at < to && bytes[at] >= 0) {
                at++;
            }
            if (at == to) {
                ascii.write(bytes, from, to, into);
                return;
            }
            for (int start = from; start < to; ) {
                int end = Utf8.endOfValid(bytes, start, to);
                into.append(change.apply(new String(bytes, start, end - start, UTF_8)));
                start = Math.min(to, end + 1);
                into.append(bytes, end, start);
            }
        };
    }

    private static void reverse(byte[] bytes, int from, int to, TextBuffer into) {
        for (int at = to - 1; at >= from; at--) {
            into.append(bytes[at]);
        }
    }
}
