package io.shardgate.function.scalar.string;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.shardgate.column.BytesColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.Utf8;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Searches one string after another for a regular expression, with RE2's syntax as in ClickHouse. Offsets are those of
 * the string's byte array. It serves one thread.
 *
 * <p>In RE2 nothing matches a byte that is not UTF-8, whereas RE2/J would take it and those after it for a character.
 * So a string with such bytes is searched one valid run at a time.
 */
final class RegexpSearch {
    private static final int MAX_LENGTH = 2000;
    private static final int MAX_PROGRAM = 200_000;
    private static final Pattern REPETITION = Pattern.compile("(\\)|\\\\E)?\\{(?:\\d+,)?(\\d+),?\\}");

    /** Stands for the invalid byte before or after a run, so that ^ and $ do not match there. */
    private static final byte FENCE = 0;

    private final Pattern pattern;
    private final Matcher whole;
    private @Nullable Matcher beforeFence;
    private Matcher matcher;
    private byte[] text = {};
    private int from;
    private int to;
    private int runStart;
    private int runEnd;

    RegexpSearch(Pattern pattern) {
        this.pattern = pattern;
        whole = pattern.matcher(text);
        matcher = whole;
    }

    static Pattern compile(byte[] bytes) {
        String pattern = new String(bytes, UTF_8);
        if (!Utf8.isValid(bytes, 0, bytes.length)) {
            throw ErrorCode.CANNOT_COMPILE_REGEXP.exception(
                    "A regular expression must be UTF-8. To find other bytes, use position or replaceAll");
        } else if (pattern.length() > MAX_LENGTH || largestProgram(pattern) > MAX_PROGRAM) {
            throw ErrorCode.CANNOT_COMPILE_REGEXP.exception("The regular expression is too long or repeats too much");
        }
        try {
            return Pattern.compile(pattern, Pattern.DOTALL);
        } catch (PatternSyntaxException e) {
            throw ErrorCode.CANNOT_COMPILE_REGEXP.exception(
                    SqlPrinter.quoteString(pattern) + " is not a regular expression: " + e.getDescription(), e);
        }
    }

    RegexpSearch reset(BytesColumn strings, int row) {
        text = strings.bytes();
        from = strings.start(row);
        to = strings.end(row);
        enterRun(from);
        return this;
    }

    /** Finds the first match at or after this offset. The offsets for one string must not decrease. */
    boolean find(int offset) {
        while (offset > runEnd || !matcher.find(Math.max(offset, runStart) - origin())) {
            if (runEnd >= to) {
                return false;
            }
            enterRun(runEnd + 1);
        }
        return true;
    }

    int start() {
        return origin() + matcher.start(group(0));
    }

    int end() {
        return origin() + matcher.end(group(0));
    }

    boolean isEmpty() {
        return start() == end();
    }

    /** Returns where to look for the next match: after this one, or one character on if it is empty. */
    int next() {
        return !isEmpty() ? end() : end() < to ? StringFunctions.nextCharacter(text, end(), to) : to + 1;
    }

    /** Appends what a group matched, which is nothing if it took no part. */
    void appendGroup(int group, TextBuffer into) {
        if (matcher.start(group(group)) >= 0) {
            into.append(text, origin() + matcher.start(group(group)), origin() + matcher.end(group(group)));
        }
    }

    void appendGroup(int group, BytesColumn into) {
        if (matcher.start(group(group)) >= 0) {
            into.append(text, origin() + matcher.start(group(group)), origin() + matcher.end(group(group)));
        } else {
            into.appendZero();
        }
    }

    private void enterRun(int start) {
        runStart = start;
        runEnd = Utf8.endOfValid(text, start, to);
        byte[] run = Arrays.copyOfRange(text, origin(), Math.min(to, runEnd + 1));
        if (runStart > from) {
            run[0] = FENCE;
        }
        if (runEnd < to) {
            run[run.length - 1] = FENCE;
            matcher = beforeFence().reset(run);
        } else {
            matcher = whole.reset(run);
        }
    }

    /** Returns a matcher that needs one more character after the pattern, so the pattern cannot take the fence. */
    private Matcher beforeFence() {
        if (beforeFence == null) {
            String source = pattern.pattern();
            String endOfQuote = source.lastIndexOf("\\Q") > source.lastIndexOf("\\E") ? "\\E" : "";
            beforeFence = Pattern.compile("(" + source + endOfQuote + ").", Pattern.DOTALL)
                    .matcher(text);
        }
        return beforeFence;
    }

    private int group(int group) {
        return runEnd < to ? group + 1 : group;
    }

    /** The offset in the text at which the matcher's input starts. */
    private int origin() {
        return runStart > from ? runStart - 1 : from;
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
