package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.RowSelection;
import io.shardgate.function.eval.SharedColumn;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.scalar.logic.ConditionalFunctions;
import io.shardgate.text.ByteSearch;
import io.shardgate.text.Utf8;
import io.shardgate.type.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** The functions that search one string for another: LIKE, positions, counts, tokens and replacing. */
public final class StringSearchFunctions {
    /** Computes one row's result from the text and the string that is sought in it. */
    @FunctionalInterface
    private interface Search {
        long in(BytesColumn text, BytesColumn sought, int row);
    }

    private StringSearchFunctions() {}

    public static void register(FunctionRegistry registry) {
        UnaryOperator<ExpressionNode> exact = UnaryOperator.identity();
        registry.strict("like", 2, 2, arguments -> like(arguments, exact));
        registry.strict("ilike", 2, 2, arguments -> like(arguments, StringFunctions::lowerCase));
        registry.strict("notLike", 2, 2, arguments -> ConditionalFunctions.not(like(arguments, exact)));
        registry.strict(
                "notILike", 2, 2, arguments -> ConditionalFunctions.not(like(arguments, StringFunctions::lowerCase)));
        registry.strict(
                "startsWith",
                2,
                2,
                arguments -> search(
                        arguments.string(0),
                        arguments.string(1),
                        UINT8,
                        (text, sought, row) -> isAt(text, text.start(row), sought, row) ? 1 : 0));
        registry.strict(
                "endsWith",
                2,
                2,
                arguments -> search(
                        arguments.string(0),
                        arguments.string(1),
                        UINT8,
                        (text, sought, row) -> isAt(text, text.end(row) - sought.length(row), sought, row) ? 1 : 0));
        inOneCase(registry, "", exact);
        inOneCase(registry, "CaseInsensitive", StringFunctions::asciiLowerCase);
        registry.strict("locate", 2, 3, arguments -> position(arguments.string(1), arguments.string(0), arguments));
        registry.strict("positionUTF8", 2, 2, arguments -> positionInCharacters(arguments, exact));
        registry.strict(
                "positionCaseInsensitiveUTF8",
                2,
                2,
                arguments -> positionInCharacters(arguments, StringFunctions::lowerCase));
        registry.strict("replaceAll replace", 3, 3, arguments -> replace(arguments, Integer.MAX_VALUE));
        registry.strict("replaceOne", 3, 3, arguments -> replace(arguments, 1));
        registry.strict("substringIndex substring_index", 3, 3, StringSearchFunctions::substringIndex);
    }

    /** Defines the searches that have a second form, which first puts both strings into lower case. */
    private static void inOneCase(FunctionRegistry registry, String suffix, UnaryOperator<ExpressionNode> fold) {
        registry.strict(
                "position" + suffix,
                2,
                3,
                arguments -> position(fold.apply(arguments.string(0)), fold.apply(arguments.string(1)), arguments));
        registry.strict(
                "countSubstrings" + suffix,
                2,
                2,
                arguments -> search(
                        fold.apply(arguments.string(0)),
                        fold.apply(arguments.string(1)),
                        UINT64,
                        StringSearchFunctions::count));
        registry.strict("hasToken" + suffix, 2, 2, arguments -> {
            for (byte b : arguments.constantBytes(1)) {
                if (!SplitFunctions.isTokenByte(b)) {
                    throw arguments.badArguments("needs a token of only letters and digits");
                }
            }
            return search(
                    fold.apply(arguments.string(0)),
                    fold.apply(arguments.get(1)),
                    UINT8,
                    StringSearchFunctions::hasToken);
        });
        registry.strict(
                "multiSearchAny" + suffix,
                2,
                2,
                arguments -> firstFound(arguments, fold).cast(BOOL).reinterpretAs(UINT8));
        registry.strict("multiSearchFirstIndex" + suffix, 2, 2, arguments -> firstFound(arguments, fold));
    }

    private static ExpressionNode like(FunctionArguments arguments, UnaryOperator<ExpressionNode> fold) {
        return search(
                fold.apply(arguments.text(0)),
                fold.apply(arguments.string(1)),
                UINT8,
                (texts, patterns, row) -> LikeMatcher.matches(texts, row, patterns, row) ? 1 : 0);
    }

    /** The call's third argument, if it has one, is the position at which the search starts. */
    private static ExpressionNode position(ExpressionNode string, ExpressionNode part, FunctionArguments arguments) {
        ExpressionNode first =
                arguments.size() > 2 ? SubstringFunctions.count(arguments, 2) : ExpressionNode.constant(INT64, 1);
        return ExpressionNode.of(UINT64, List.of(string, part, first), (columns, rows) -> {
            BytesColumn text = (BytesColumn) columns.get(0);
            return ColumnLoops.longs(UINT64, rows, row -> {
                long skipped = Math.max(0, ((LongColumn) columns.get(2)).get(row) - 1);
                int at = skipped > text.length(row)
                        ? -1
                        : find(text, text.start(row) + (int) skipped, (BytesColumn) columns.get(1), row);
                return at < 0 ? 0 : at - text.start(row) + 1;
            });
        });
    }

    private static ExpressionNode positionInCharacters(
            FunctionArguments arguments, UnaryOperator<ExpressionNode> fold) {
        return search(fold.apply(arguments.string(0)), fold.apply(arguments.string(1)), UINT64, (text, sought, row) -> {
            int at = find(text, text.start(row), sought, row);
            return at < 0 ? 0 : Utf8.countCharacters(text.bytes(), text.start(row), at) + 1;
        });
    }

    private static long count(BytesColumn text, BytesColumn sought, int row) {
        long count = 0;
        int at = sought.length(row) == 0 ? -1 : find(text, text.start(row), sought, row);
        for (; at >= 0; at = find(text, at + sought.length(row), sought, row)) {
            count++;
        }
        return count;
    }

    private static long hasToken(BytesColumn text, BytesColumn token, int row) {
        int at = token.length(row) == 0 ? -1 : find(text, text.start(row), token, row);
        for (; at >= 0; at = find(text, at + token.length(row), token, row)) {
            int end = at + token.length(row);
            if ((at == text.start(row) || !SplitFunctions.isTokenByte(text.bytes()[at - 1]))
                    && (end == text.end(row) || !SplitFunctions.isTokenByte(text.bytes()[end]))) {
                return 1;
            }
        }
        return 0;
    }

    /** Builds the position, in an array of strings, of the first one that the text contains. */
    private static ExpressionNode firstFound(FunctionArguments arguments, UnaryOperator<ExpressionNode> fold) {
        ExpressionNode string = fold.apply(arguments.string(0));
        ExpressionNode array = arguments.strings(1);
        ExpressionNode foldedElement = fold.apply(ExpressionNode.varying(STRING, rows -> rows.column(0)));
        return ExpressionNode.lazy(UINT64, List.of(string, array), rows -> {
            BytesColumn text = (BytesColumn) string.evaluate(rows);
            SharedColumn shared = array.evaluateShared(rows);
            ListColumn lists = (ListColumn) shared.values();
            BytesColumn sought = (BytesColumn) foldedElement.evaluate(
                    new RowSelection(lists.children(), lists.child(0).size(), rows.context()));
            return ColumnLoops.longs(UINT64, rows.size(), row -> {
                int first = lists.start(shared.indexOf(row));
                for (int i = first; i < lists.end(shared.indexOf(row)); i++) {
                    rows.account(text.length(row) + 1);
                    if (ByteSearch.indexOf(
                                    text.bytes(),
                                    text.start(row),
                                    text.end(row),
                                    sought.bytes(),
                                    sought.start(i),
                                    sought.end(i))
                            >= 0) {
                        return i - first + 1L;
                    }
                }
                return 0;
            });
        });
    }

    private static ExpressionNode replace(FunctionArguments arguments, int times) {
        List<ExpressionNode> strings = List.of(arguments.string(0), arguments.string(1), arguments.string(2));
        return ExpressionNode.of(
                STRING,
                strings,
                (columns, rows) -> ColumnLoops.strings(rows, (row, into) -> {
                    BytesColumn text = (BytesColumn) columns.get(0);
                    BytesColumn sought = (BytesColumn) columns.get(1);
                    BytesColumn replacement = (BytesColumn) columns.get(2);
                    int done = text.start(row);
                    for (int count = 0; count < times && sought.length(row) > 0; count++) {
                        int at = find(text, done, sought, row);
                        if (at < 0) {
                            break;
                        }
                        ExpressionLimits.checkSize(into.end());
                        into.append(text.bytes(), done, at)
                                .append(replacement.bytes(), replacement.start(row), replacement.end(row));
                        done = at + sought.length(row);
                    }
                    into.append(text.bytes(), done, text.end(row));
                }));
    }

    /** Keeps what is before the n-th delimiter, or after the n-th from the end if n is negative. */
    private static ExpressionNode substringIndex(FunctionArguments arguments) {
        byte[] delimiter = arguments.constantBytes(1);
        if (delimiter.length != 1) {
            throw arguments.badArguments("needs a delimiter of one byte");
        }
        return ExpressionNode.of(
                STRING,
                List.of(arguments.string(0), SubstringFunctions.count(arguments, 2)),
                (columns, rows) -> ColumnLoops.strings(rows, (row, into) -> {
                    BytesColumn text = (BytesColumn) columns.get(0);
                    long count = ((LongColumn) columns.get(1)).get(row);
                    int step = count < 0 ? -1 : 1;
                    int at = count < 0 ? text.end(row) - 1 : text.start(row);
                    for (; count != 0 && at >= text.start(row) && at < text.end(row); at += count == 0 ? 0 : step) {
                        count -= text.bytes()[at] == delimiter[0] ? step : 0;
                    }
                    into.append(text.bytes(), step < 0 ? at + 1 : text.start(row), step < 0 ? text.end(row) : at);
                }));
    }

    private static ExpressionNode search(ExpressionNode text, ExpressionNode sought, DataType type, Search search) {
        return ExpressionNode.of(
                type,
                List.of(text, sought),
                (columns, rows) -> ColumnLoops.longs(
                        type, rows, row -> search.in((BytesColumn) columns.get(0), (BytesColumn) columns.get(1), row)));
    }

    private static int find(BytesColumn text, int from, BytesColumn sought, int row) {
        return ByteSearch.indexOf(
                text.bytes(), from, text.end(row), sought.bytes(), sought.start(row), sought.end(row));
    }

    private static boolean isAt(BytesColumn text, int at, BytesColumn sought, int row) {
        int end = at + sought.length(row);
        return at >= text.start(row)
                && end <= text.end(row)
                && Arrays.equals(text.bytes(), at, end, sought.bytes(), sought.start(row), sought.end(row));
    }
}
