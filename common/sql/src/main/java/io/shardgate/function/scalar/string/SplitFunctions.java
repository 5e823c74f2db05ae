package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.ListColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.text.ByteSearch;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import java.util.function.IntPredicate;

/** The functions that split a string into an array: at a separator, into words, or into n-grams. */
public final class SplitFunctions {
    private static final DataType STRINGS = new ArrayType(STRING);
    private static final int DEFAULT_NGRAM = 3;

    /** Appends the parts of the string {@code text[from, to)}. */
    @FunctionalInterface
    public interface Splitter {
        void split(byte[] text, int from, int to, BytesColumn parts);
    }

    private SplitFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("splitByChar", 2, 3, arguments -> {
            if (arguments.constantBytes(0).length == 0) {
                throw arguments.badArguments("needs a separator that is not empty");
            }
            return bySeparator(arguments);
        });
        registry.strict("splitByString", 2, 3, SplitFunctions::bySeparator);
        words(registry, "splitByWhitespace", b -> !isWhitespace(b));
        words(registry, "splitByNonAlpha", b -> !isWhitespace(b) && (b < ' ' || b > '~' || isTokenByte(b)));
        words(registry, "alphaTokens splitByAlpha", b -> b > 0 && Character.isLetter(b));
        registry.strict(
                "ngrams", 2, 2, arguments -> split(arguments.string(0), ngrams(arguments, 1), Integer.MAX_VALUE));
        registry.strict(
                "tokens", 1, 3, arguments -> split(arguments.string(0), tokenizer(arguments), Integer.MAX_VALUE));
    }

    /** Builds the arrays of each string's parts, of which it keeps the first {@code limit}. */
    public static ExpressionNode split(ExpressionNode strings, Splitter splitter, int limit) {
        return strings.transform(STRINGS, column -> {
            BytesColumn texts = (BytesColumn) column;
            return ColumnLoops.build(STRINGS, texts.size(), (row, into) -> {
                ListColumn lists = (ListColumn) into;
                splitter.split(texts.bytes(), texts.start(row), texts.end(row), (BytesColumn) lists.child(0));
                endRow(lists, limit);
            });
        });
    }

    /** An empty separator splits into bytes. */
    static ExpressionNode bySeparator(FunctionArguments arguments) {
        byte[] separator = arguments.constantBytes(0);
        Splitter bytes = (text, from, to, parts) -> {
            for (int at = from; at < to; at++) {
                parts.append(text, at, at + 1);
            }
        };
        Splitter pieces = (text, from, to, parts) -> {
            for (int start = from; start <= to; ) {
                int at = ByteSearch.indexOf(text, start, to, separator, 0, separator.length);
                int end = at < 0 ? to : at;
                parts.append(text, start, end);
                start = end + separator.length;
            }
        };
        return split(arguments.string(1), separator.length == 0 ? bytes : pieces, limit(arguments, 2));
    }

    /** Reads the optional argument that limits the number of parts. Zero or less means no limit. */
    static int limit(FunctionArguments arguments, int index) {
        int limit = arguments.constantInt(index, 0);
        return limit > 0 ? limit : Integer.MAX_VALUE;
    }

    static void endRow(ListColumn lists, int limit) {
        lists.child(0).truncate((int) Math.min(lists.child(0).size(), (long) lists.start(lists.size()) + limit));
        lists.endRow();
    }

    /** A token consists of ASCII letters and digits, and of any bytes beyond ASCII. */
    static boolean isTokenByte(int b) {
        return b < 0 || Character.isLetterOrDigit(b);
    }

    private static void words(FunctionRegistry registry, String names, IntPredicate inWord) {
        registry.strict(names, 1, 2, arguments -> split(arguments.string(0), words(inWord), limit(arguments, 1)));
    }

    private static Splitter words(IntPredicate inWord) {
        return (text, from, to, parts) -> {
            int start = from;
            for (int at = from; at <= to; at++) {
                if (at == to || !inWord.test(text[at])) {
                    if (start < at) {
                        parts.append(text, start, at);
                    }
                    start = at + 1;
                }
            }
        };
    }

    private static Splitter tokenizer(FunctionArguments arguments) {
        String name = arguments.size() > 1 ? arguments.constantString(1) : "splitByNonAlpha";
        return switch (name) {
            case "splitByNonAlpha" -> words(SplitFunctions::isTokenByte);
            case "ngrams" -> ngrams(arguments, 2);
            case "array" ->
                (text, from, to, parts) -> {
                    if (from < to) {
                        parts.append(text, from, to);
                    }
                };
            default ->
                throw ErrorCode.NOT_IMPLEMENTED.exception("The tokenizer " + SqlPrinter.quoteString(name)
                        + " is not supported. There are splitByNonAlpha, ngrams and array");
        };
    }

    private static Splitter ngrams(FunctionArguments arguments, int index) {
        int length = arguments.constantInt(index, DEFAULT_NGRAM);
        if (length < 1) {
            throw arguments.badArguments("needs a length of at least 1");
        }
        return (text, from, to, parts) -> {
            int start = from;
            for (int end = from, characters = 0; end < to; ) {
                end = StringFunctions.nextCharacter(text, end, to);
                if (++characters >= length) {
                    parts.append(text, start, end);
                    ExpressionLimits.checkSize(parts.byteSize());
                    start = StringFunctions.nextCharacter(text, start, to);
                }
            }
        };
    }

    private static boolean isWhitespace(int b) {
        return b == ' ' || (b >= '\t' && b <= '\r');
    }
}
