package io.shardgate.format;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.ParseErrors;
import io.shardgate.type.Field;
import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The base of the readers of text formats. Each row is parsed in place in the buffer. If a row continues past the end
 * of the buffer, its values are discarded and it is parsed again after a refill. Parsers thus never read the stream
 * themselves, so a failure of the stream cannot be mistaken for a bad row and skipped.
 */
public abstract class TextRowReader extends RowReader {
    private final @Nullable Charset declaredCharset;
    private long errors;
    private @Nullable BadRowListener badRows;
    private byte[] headerText = {};

    protected TextRowReader(ReaderInput source) {
        this(source, source.fields());
    }

    protected TextRowReader(ReaderInput source, List<Field> nameable) {
        super(source, nameable);
        declaredCharset = source.context().declaredCharset();
    }

    /** Consumes the header, if the format has one. */
    protected void readHeader() {}

    /** Consumes what lies between rows. Returns false at the end of the data. */
    protected abstract boolean seekRow();

    /**
     * Appends the row at the input's position, and returns the offset of its end. For a line that is not a row, such as
     * a blank one, it appends nothing and returns the complement ({@code ~}) of that offset.
     *
     * @throws IncompleteRowException if the buffer ends before the row does
     */
    protected abstract int parseRow(InputBlockBuilder rows);

    /**
     * Returns the end of the row at the input's position without parsing its values, so that a bad row can be skipped.
     *
     * @throws ShardgateException if the row's quotes or brackets are broken too
     */
    protected abstract int endOfRow();

    @Override
    public final void onBadRow(BadRowListener listener) {
        badRows = listener;
    }

    @Override
    public final byte[] headerText() {
        return headerText;
    }

    /** Consumes a line of the header, which lies between the input's position and {@code end}. */
    protected final void takeHeaderLine(int end) {
        if (badRows != null) {
            ByteArrayOutputStream lines = new ByteArrayOutputStream();
            lines.writeBytes(headerText);
            lines.write(input.bytes, input.position, end - input.position);
            headerText = lines.toByteArray();
        }
        input.position = end;
    }

    @Override
    protected final void start() {
        TextEncodings.normalize(input, declaredCharset, settings.get(FormatSettings.ALLOW_INVALID_UTF8));
        readHeader();
    }

    @Override
    protected final boolean readRow(InputBlockBuilder rows) {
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

    /**
     * Runs a parser at the input's position, refilling the buffer and running it again for as long as it needs more
     * data.
     */
    protected final int parseWithRefill(IntSupplier parser) {
        while (true) {
            try {
                return parser.getAsInt();
            } catch (IncompleteRowException incomplete) {
                extendRow();
            }
        }
    }

    protected final void skipLine() {
        while (input.has(1)) {
            byte b = input.bytes[input.position++];
            if (b == '\n' || (b == '\r' && !(input.has(1) && input.bytes[input.position] == '\n'))) {
                return;
            }
        }
    }

    /**
     * Returns the error for a row with the wrong number of values. The row lies between the input's position and
     * {@code end}.
     */
    protected final ShardgateException wrongCount(int found, int expected, int end, String remedy) {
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
            end = parseWithRefill(this::endOfLine);
        }
        if (badRows != null) {
            String name = column == ColumnMatcher.NONE ? "" : fields.get(column).name();
            badRows.skipped(row, name, unreadable, Arrays.copyOfRange(input.bytes, input.position, end));
        }
        input.position = end;
        skippedRows++;
        row++;
    }

    private int endOfLine() {
        // The buffer's last byte cannot be judged, because an LF may follow a CR.
        for (int at = input.position; at + 1 < input.limit; at++) {
            if (input.bytes[at] == '\n' || (input.bytes[at] == '\r' && input.bytes[at + 1] != '\n')) {
                return at + 1;
            }
        }
        if (!input.ended()) {
            throw IncompleteRowException.ROW;
        }
        return input.limit;
    }

    private int endOfRowIfSound() {
        try {
            return endOfRow();
        } catch (ShardgateException broken) {
            return -1;
        }
    }
}
