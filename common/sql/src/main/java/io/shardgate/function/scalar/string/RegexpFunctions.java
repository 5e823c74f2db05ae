package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT8;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.text.Ascii;
import io.shardgate.text.TextBuffer;
import java.util.Arrays;

/** The regular expression functions, with RE2's syntax as in ClickHouse. Matching takes time linear in the text. */
public final class RegexpFunctions {
    private static final int MAX_LENGTH = 2000;
    private static final int MAX_PROGRAM = 200_000;
    private static final Pattern REPETITION = Pattern.compile("(\\)|\\\\E)?\\{(?:\\d+,)?(\\d+),?\\}");

    private RegexpFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("match", 2, 2, arguments -> {
            Pattern pattern = pattern(arguments);
            return arguments
                    .text(0)
                    .transform(
                            UINT8,
                            column -> ColumnLoops.flags(
                                    column.size(),
                                    row -> pattern.matcher(text(column, row)).find()));
        });
        registry.strict("extract", 2, 2, arguments -> {
            Pattern pattern = pattern(arguments);
            return arguments.string(0).mapStrings((bytes, from, to, into) -> {
                byte[] text = Arrays.copyOfRange(bytes, from, to);
                Matcher matcher = pattern.matcher(text);
                if (matcher.find()) {
                    appendGroup(text, matcher, Math.min(1, matcher.groupCount()), into);
                }
            });
        });
        registry.strict("replaceRegexpAll regexp_replace", 3, 3, arguments -> replace(arguments, Integer.MAX_VALUE));
        registry.strict("replaceRegexpOne", 3, 3, arguments -> replace(arguments, 1));
    }

    private static ExpressionNode replace(FunctionArguments arguments, int times) {
        Pattern pattern = pattern(arguments);
        byte[] replacement = arguments.constantString(2).getBytes(UTF_8);
        checkReferences(arguments, replacement, pattern.groupCount());
        if (pattern.pattern().isEmpty()) {
            return arguments.string(0).cast(STRING);
        }
        return arguments.string(0).mapStrings((bytes, from, to, into) -> {
            byte[] text = Arrays.copyOfRange(bytes, from, to);
            Matcher matcher = pattern.matcher(text);
            int done = 0;
            int next = 0;
            for (int count = 0; count < times && next <= text.length && matcher.find(next); count++) {
                appendReplacement(replacement, text, matcher, into.append(text, done, matcher.start()));
                done = matcher.end();
                boolean advances = done > matcher.start();
                next = advances
                        ? done
                        : done < text.length ? StringFunctions.nextCharacter(text, done, text.length) : done + 1;
            }
            into.append(text, done, text.length);
        });
    }

    private static void checkReferences(FunctionArguments arguments, byte[] replacement, int groups) {
        for (int at = 0; at + 1 < replacement.length; at += replacement[at] == '\\' ? 2 : 1) {
            if (replacement[at] == '\\' && Ascii.isDigit(replacement[at + 1]) && replacement[at + 1] - '0' > groups) {
                throw arguments.badArguments("refers to group " + (replacement[at + 1] - '0') + " of " + groups);
            }
        }
    }

    /** In the replacement, {@code \1} stands for a group, and a backslash before any other character escapes it. */
    private static void appendReplacement(byte[] replacement, byte[] text, Matcher matcher, TextBuffer into) {
        int at = 0;
        while (at < replacement.length) {
            ExpressionLimits.checkSize(into.end());
            int escaped = replacement[at] == '\\' && at + 1 < replacement.length ? replacement[at + 1] : 0;
            if (Ascii.isDigit(escaped)) {
                appendGroup(text, matcher, escaped - '0', into);
            } else {
                into.append(escaped != 0 ? escaped : replacement[at]);
            }
            at += escaped != 0 ? 2 : 1;
        }
    }

    private static void appendGroup(byte[] text, Matcher matcher, int group, TextBuffer into) {
        if (matcher.start(group) >= 0) {
            into.append(text, matcher.start(group), matcher.end(group));
        }
    }

    private static byte[] text(Column column, int row) {
        BytesColumn strings = (BytesColumn) column;
        return Arrays.copyOfRange(strings.bytes(), strings.start(row), strings.end(row));
    }

    private static Pattern pattern(FunctionArguments arguments) {
        String pattern = arguments.constantString(1);
        if (pattern.length() > MAX_LENGTH || largestProgram(pattern) > MAX_PROGRAM) {
            throw ErrorCode.CANNOT_COMPILE_REGEXP.exception("The regular expression is too long or repeats too much");
        }
        try {
            return Pattern.compile(pattern, Pattern.DOTALL);
        } catch (PatternSyntaxException e) {
            throw ErrorCode.CANNOT_COMPILE_REGEXP.exception(
                    SqlPrinter.quoteString(pattern) + " is not a regular expression: " + e.getDescription(), e);
        }
    }

    /**
     * Estimates an upper bound of the compiled pattern's size. RE2/J expands counted repetitions without a limit, and
     * the counts of nested groups multiply.
     */
    private static double largestProgram(String pattern) {
        double ofGroups = 1;
        double ofCharacters = 1;
        for (Matcher repetition = REPETITION.matcher(pattern); repetition.find(); ) {
            double count = Math.max(1, Double.parseDouble(repetition.group(2)));
            if (repetition.group(1) != null) {
                ofGroups *= count;
            } else {
                ofCharacters = Math.max(ofCharacters, count);
            }
        }
        return pattern.length() * ofGroups * ofCharacters;
    }
}
