package io.shardgate.format;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.ParseErrors;
import java.nio.charset.Charset;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A text format. Each row is parsed in place, in one pass. If it turns out to go on past the window, it is undone and
 * parsed again after a refill. So parsers never touch the stream, and no failure of the stream can be taken for a bad
 * row and skipped.
 */
public abstract class TextRowReader extends AbstractRowReader {
    private final @Nullable Charset declaredCharset;
    private long errors;

    public TextRowReader(ReadSource source) {
        super(source);
        declaredCharset = source.context().declaredCharset();
    }

    /** Consumes the header, if the format has one. */
    public void readHeader() {}

    /** Consumes what lies between rows. Returns false at the end of the data. */
    public abstract boolean seekRow();

    /**
     * Appends the row at the input's position, and returns where it ends. A line that proves to be no row appends
     * nothing and returns the complement ({@code ~}) of its end.
     *
     * @throws Incomplete if the window ends first
     */
    public abstract int parseRow(InputBlockBuilder rows);

    /**
     * Where the unreadable row at the input's position ends, going by its structure alone.
     *
     * @throws ShardgateException if that is broken too
     */
    public abstract int endOfRow();

    @Override
    public final void start() {
        TextEncodings.normalize(input, declaredCharset);
        readHeader();
    }

    @Override
    public final boolean readRow(InputBlockBuilder rows) {
        while (seekRow()) {
            int end;
            try {
                end = parseRow(rows);
                input.checkRowLength((end < 0 ? ~end : end) - input.position);
            } catch (IncompleteRowException incomplete) {
                rows.discardRow();
                extendRow();
                continue;
            } catch (ShardgateException unreadable) {
                rows.discardRow();
                skipOrRefuse(unreadable);
                continue;
            }
            input.position = end < 0 ? ~end : end;
            if (end >= 0) {
                return true;
            }
        }
        return false;
    }

    /** Runs a parser of the text at the input's position until the window holds all that it needs. */
    public final int parseWithRefill(IntSupplier parser) {
        while (true) {
            try {
                return parser.getAsInt();
            } catch (IncompleteRowException incomplete) {
                extendRow();
            }
        }
    }

    public final void skipLine() {
        while (input.has(1)) {
            byte b = input.bytes[input.position++];
            if (b == '\n' || (b == '\r' && !(input.has(1) && input.bytes[input.position] == '\n'))) {
                return;
            }
        }
    }

    /** The refusal of the row from the input's position to {@code end}. */
    public final ShardgateException wrongCount(int found, int expected, int end, String remedy) {
        column = ColumnMatcher.NONE;
        String text = ParseErrors.lineExcerpt(input.bytes, input.position, end);
        return ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED
                .exception("Expected " + expected + (expected == 1 ? " value" : " values") + ", but '" + text + "' has "
                        + found + remedy)
                .withDetail("value", text);
    }

    private void extendRow() {
        try {
            input.checkRowLength(input.limit - input.position);
            if (input.ended()) {
                throw InputBuffer.cutOff();
            }
        } catch (ShardgateException refused) {
            throw withLocation(refused);
        }
        input.refill();
    }

    private void skipOrRefuse(ShardgateException unreadable) {
        ErrorCode code = unreadable.code();
        if (unreadable.isTransient()
                || code == ErrorCode.LIMIT_EXCEEDED
                || code == ErrorCode.TOO_DEEP_RECURSION
                || code == ErrorCode.CANNOT_READ_ALL_DATA) {
            throw withLocation(unreadable);
        }
        errors++;
        if (errors > settings.get(FormatSettings.ALLOW_ERRORS_NUM)
                && errors > settings.get(FormatSettings.ALLOW_ERRORS_RATIO) * (double) row) {
            String before = errors == 1 ? "" : " (after " + (errors - 1) + " skipped, as the settings allow)";
            throw withLocation(unreadable.withMessage(unreadable.message() + before));
        }
        int end = parseWithRefill(this::endOfRowIfSound);
        if (end < 0) {
            skipLine();
        } else {
            input.position = end;
        }
        skippedRows++;
        row++;
    }

    private int endOfRowIfSound() {
        try {
            return endOfRow();
        } catch (ShardgateException broken) {
            return -1;
        }
    }
}
