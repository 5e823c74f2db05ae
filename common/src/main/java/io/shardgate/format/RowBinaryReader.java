package io.shardgate.format;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.SqlParser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The RowBinary family. Nothing marks where a row ends, so a bad one cannot be skipped. */
final class RowBinaryReader extends RowByRowReader {
    private final Header header;
    /** Before each value, a byte says whether it is omitted. */
    private final boolean hasDefaultFlags;
    // For each value of a row, its column and its layout.
    private int[] columns = {};
    private BinaryValue[] values = {};

    private boolean allowsRuns;
    private @Nullable BinaryRun run;

    private RowBinaryReader(Body body, Header header, boolean hasDefaultFlags) {
        super(body);
        this.header = header;
        this.hasDefaultFlags = hasDefaultFlags;
    }

    static RowBinaryReader withHeader(Body body, Header header) {
        return new RowBinaryReader(body, header, false);
    }

    static RowBinaryReader withDefaults(Body body) {
        return new RowBinaryReader(body, Header.NONE, true);
    }

    @Override
    void start() {
        if (header == Header.NONE && values.length > 0) {
            return;
        }
        List<String> texts = List.of();
        List<String> types = List.of();
        columns = names.byPosition();
        if (header != Header.NONE && input.has(1)) {
            int count = ColumnNames.checkCount(Binary.readCount(input));
            texts = readNames(count);
            columns = names.byHeader(texts);
            if (header == Header.NAMES_AND_TYPES) {
                types = readNames(count);
                names.checkTypes(columns, types);
            }
        }
        values = new BinaryValue[columns.length];
        for (int i = 0; i < columns.length; i++) {
            if (columns[i] == ColumnNames.NONE && types.isEmpty()) {
                throw ErrorCode.INCORRECT_DATA.exception("The field '" + texts.get(i)
                        + "' names no column, and cannot be skipped without its type. Use RowBinaryWithNamesAndTypes");
            }
            values[i] = BinaryValue.of(
                    columns[i] == ColumnNames.NONE
                            ? SqlParser.type(types.get(i))
                            : fields.get(columns[i]).type());
        }
        allowsRuns = !hasDefaultFlags && Arrays.stream(values).noneMatch(BinaryValue.Lists.class::isInstance);
        run = null;
    }

    @Override
    boolean readRow(Rows rows) {
        if (!input.has(1)) {
            return false;
        }
        long start = input.offset();
        try {
            for (int i = 0; i < columns.length; i++) {
                column = columns[i];
                if (column == ColumnNames.NONE) {
                    values[i].skip(input);
                } else if (!hasDefaultFlags || !Binary.readFlag(input)) {
                    values[i].read(input, rows.column(column));
                }
                input.checkRowLength(input.offset() - start);
            }
        } catch (ShardgateException unreadable) {
            throw located(unreadable);
        }
        return true;
    }

    @Override
    int readRun(Rows rows, int maxRows, long maxBytes) {
        if (run == null && allowsRuns) {
            Rows zeros = new Rows(fields, settings);
            zeros.endRows(1);
            run = new BinaryRun(input, columns, values, zeros.byteSize());
        }
        return run == null ? 0 : run.appendTo(rows, maxRows, maxBytes);
    }

    private List<String> readNames(int count) {
        List<String> texts = new ArrayList<>();
        while (texts.size() < count) {
            texts.add(Binary.readName(input));
            input.checkRowLength(input.offset());
        }
        return texts;
    }
}
