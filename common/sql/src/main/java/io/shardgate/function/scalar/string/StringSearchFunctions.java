package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.ListColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.scalar.logic.ConditionalFunctions;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;

/** The functions that search one string for another: LIKE, positions, replacing and splitting. */
public final class StringSearchFunctions {
    /** Computes one row's result from the text and the string that is sought in it. */
    @FunctionalInterface
    private interface Search {
        long in(BytesColumn text, BytesColumn sought, int row);
    }

    private StringSearchFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("like", 2, 2, arguments -> like(arguments, UnaryOperator.identity()));
        registry.strict("ilike", 2, 2, arguments -> like(arguments, StringFunctions::lowerCase));
        registry.strict(
                "notLike", 2, 2, arguments -> ConditionalFunctions.not(like(arguments, UnaryOperator.identity())));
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
        registry.strict("position", 2, 2, arguments -> position(arguments.string(0), arguments.string(1)));
        registry.strict(
                "positionCaseInsensitive",
                2,
                2,
                arguments -> position(
                        StringFunctions.asciiLowerCase(arguments.string(0)),
                        StringFunctions.asciiLowerCase(arguments.string(1))));
        registry.strict("replaceAll replace", 3, 3, arguments -> replace(arguments, Integer.MAX_VALUE));
        registry.strict("replaceOne", 3, 3, arguments -> replace(arguments, 1));
        registry.strict("splitByChar splitByString", 2, 2, StringSearchFunctions::split);
    }

    private static ExpressionNode like(FunctionArguments arguments, UnaryOperator<ExpressionNode> fold) {
        return search(
                fold.apply(arguments.text(0)),
                fold.apply(arguments.string(1)),
                UINT8,
                (texts, patterns, row) -> LikeMatcher.matches(
                                texts.bytes(),
                                texts.start(row),
                                texts.end(row),
                                patterns.bytes(),
                                patterns.start(row),
                                patterns.end(row))
                        ? 1
                        : 0);
    }

    private static ExpressionNode position(ExpressionNode string, ExpressionNode part) {
        return search(string, part, UINT64, (text, sought, row) -> {
            int at = find(text, text.start(row), sought, row);
            return at < 0 ? 0 : at - text.start(row) + 1;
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

    private static ExpressionNode split(FunctionArguments arguments) {
        if (arguments.constantString(0).isEmpty()) {
            throw arguments.badArguments("needs a separator that is not empty");
        }
        return ExpressionNode.of(
                new ArrayType(STRING), List.of(arguments.get(0), arguments.string(1)), (columns, rows) -> {
                    BytesColumn separator = (BytesColumn) columns.get(0);
                    BytesColumn text = (BytesColumn) columns.get(1);
                    BytesColumn parts = new BytesColumn(0);
                    ListColumn arrays = new ListColumn(List.of(parts));
                    for (int row = 0; row < rows; row++) {
                        int start = text.start(row);
                        for (int at = find(text, start, separator, row);
                                at >= 0;
                                at = find(text, start, separator, row)) {
                            parts.append(text.bytes(), start, at);
                            start = at + separator.length(row);
                        }
                        parts.append(text.bytes(), start, text.end(row));
                        arrays.endRow();
                    }
                    return arrays;
                });
    }

    private static ExpressionNode search(ExpressionNode text, ExpressionNode sought, DataType type, Search search) {
        return ExpressionNode.of(
                type,
                List.of(text, sought),
                (columns, rows) -> ColumnLoops.longs(
                        type, rows, row -> search.in((BytesColumn) columns.get(0), (BytesColumn) columns.get(1), row)));
    }

    private static int find(BytesColumn text, int from, BytesColumn sought, int row) {
        for (int at = from; at <= text.end(row) - sought.length(row); at++) {
            if (isAt(text, at, sought, row)) {
                return at;
            }
        }
        return -1;
    }

    private static boolean isAt(BytesColumn text, int at, BytesColumn sought, int row) {
        int end = at + sought.length(row);
        return at >= text.start(row)
                && end <= text.end(row)
                && Arrays.equals(text.bytes(), at, end, sought.bytes(), sought.start(row), sought.end(row));
    }
}
