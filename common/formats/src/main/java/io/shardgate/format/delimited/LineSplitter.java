package io.shardgate.format.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.IncompleteRowException;
import io.shardgate.format.InputBuffer;
import io.shardgate.text.Ascii;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Splits one line of CSV or TabSeparated into cells. A cell is a range of the input's buffer, so nothing is copied
 * unless it has escapes. Each call of {@link #split} replaces the previous line's cells.
 */
abstract class LineSplitter {
    static final int QUOTED = 1;
    static final int ESCAPED = 2;
    private static final int STRIDE = 3;

    final TextBuffer unescaped = new TextBuffer();
    byte[] bytes = {};

    private final byte[] nullText;
    /** Holds three ints for each cell: its start, its end and its flags. */
    private int[] cells = new int[16 * STRIDE];

    private int count;

    LineSplitter(String nullText) {
        this.nullText = nullText.getBytes(UTF_8);
    }

    /**
     * Splits the line that starts at {@code from}, and returns the offset of the next line.
     *
     * @throws IncompleteRowException if the buffer ends before the line does
     */
    final int split(InputBuffer input, int from) {
        bytes = input.bytes;
        count = 0;
        return addCells(from, input.limit, input.ended());
    }

    /** Lets the splitter inspect the start of the data, for example to learn its line ending. Consumes nothing. */
    void adaptTo(InputBuffer input) {}

    abstract int addCells(int from, int limit, boolean ended);

    /** Fills {@link #unescaped} from a cell that is flagged {@link #ESCAPED}. */
    abstract void unescape(int from, int to);

    final void add(int from, int to, int flags) {
        int at = count * STRIDE;
        if (at == cells.length) {
            ColumnMatcher.checkCount(count + 1L);
            cells = Arrays.copyOf(cells, 2 * at);
        }
        cells[at] = from;
        cells[at + 1] = to;
        cells[at + 2] = flags;
        count++;
    }

    final int count() {
        return count;
    }

    final boolean isQuoted(int cell) {
        return (cells[cell * STRIDE + 2] & QUOTED) != 0;
    }

    final boolean isEmpty(int cell) {
        return from(cell) == to(cell);
    }

    final boolean isBlank(int cell) {
        return !isQuoted(cell) && Ascii.skipSpaces(bytes, from(cell), to(cell)) == to(cell);
    }

    final int countFilled() {
        int filled = 0;
        for (int cell = 0; cell < count; cell++) {
            filled += isBlank(cell) ? 0 : 1;
        }
        return filled;
    }

    final boolean isNull(int cell) {
        return to(cell) - from(cell) == nullText.length
                && !isQuoted(cell)
                && Arrays.equals(bytes, from(cell), to(cell), nullText, 0, nullText.length);
    }

    /** Drops the white space around a cell. */
    final void trim(int cell) {
        int from = Ascii.skipSpaces(bytes, from(cell), to(cell));
        cells[cell * STRIDE + 1] = Ascii.trimEnd(bytes, from, to(cell));
        cells[cell * STRIDE] = from;
    }

    final void parse(int cell, ValueParser parser, Column into) {
        if ((cells[cell * STRIDE + 2] & ESCAPED) == 0) {
            parseAsWritten(cell, parser, into);
        } else {
            unescaped.clear();
            unescape(from(cell), to(cell));
            parser.parse(unescaped.bytes(), 0, unescaped.end(), into);
        }
    }

    final void parseAsWritten(int cell, ValueParser parser, Column into) {
        parser.parse(bytes, from(cell), to(cell), into);
    }

    /** Returns the text of every cell. This allocates, so it is only for headers. */
    final List<String> strings() {
        BytesColumn strings = new BytesColumn(0);
        for (int cell = 0; cell < count; cell++) {
            parse(cell, (text, from, to, into) -> strings.append(text, from, to), strings);
        }
        return IntStream.range(0, count).mapToObj(strings::getString).toList();
    }

    private int from(int cell) {
        return cells[cell * STRIDE];
    }

    private int to(int cell) {
        return cells[cell * STRIDE + 1];
    }
}
