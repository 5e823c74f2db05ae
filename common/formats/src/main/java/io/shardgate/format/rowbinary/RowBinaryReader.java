package io.shardgate.format.rowbinary;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.RowReader;
import io.shardgate.settings.FormatSettings;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads RowBinary and its variants. Nothing marks the end of a row, so a bad row cannot be skipped. */
public final class RowBinaryReader extends RowReader {
    private final ReaderInput source;
    private final HeaderKind header;
    /** Whether each value is preceded by a byte that says if it is omitted, as in RowBinaryWithDefaults. */
    private final boolean hasDefaultFlags;
    // The column and the codec of each field of a row.
    private int[] columns = {};
    private BinaryValueCodec[] codecs = {};

    private boolean allowsColumnwise;
    private @Nullable ColumnwiseRowReader columnwise;

    private RowBinaryReader(ReaderInput source, HeaderKind header, boolean hasDefaultFlags) {
        super(source);
        this.source = source;
        this.header = header;
        this.hasDefaultFlags = hasDefaultFlags;
        if (header == HeaderKind.NONE) {
            chooseCodecs(matcher.byPosition(), List.of(), List.of());
        }
    }

    public static RowBinaryReader withHeader(ReaderInput source, HeaderKind header) {
        return new RowBinaryReader(source, header, false);
    }

    public static RowBinaryReader withDefaults(ReaderInput source) {
        return new RowBinaryReader(source, HeaderKind.NONE, true);
    }

    @Override
    protected void start() {
        if (header == HeaderKind.NONE || !input.has(1)) {
            return;
        }
        int count = ColumnMatcher.checkCount(BinaryPrimitives.readVarUInt(input));
        List<String> fieldNames = readNames(count);
        int[] named = matcher.byHeader(fieldNames);
        List<String> types = List.of();
        if (header == HeaderKind.NAMES_AND_TYPES) {
            types = readNames(count);
            matcher.checkTypes(named, types);
        }
        chooseCodecs(named, fieldNames, types);
    }

    private void chooseCodecs(int[] filled, List<String> fieldNames, List<String> types) {
        columns = filled;
        codecs = new BinaryValueCodec[columns.length];
        for (int i = 0; i < columns.length; i++) {
            if (columns[i] == ColumnMatcher.NONE && types.isEmpty()) {
                throw ErrorCode.INCORRECT_DATA.exception("The field '" + fieldNames.get(i)
                        + "' names no column, and cannot be skipped without its type. Use RowBinaryWithNamesAndTypes");
            }
            Field field = columns[i] == ColumnMatcher.NONE
                    ? new Field(fieldNames.get(i), SqlParser.type(types.get(i)))
                    : fields.get(columns[i]);
            BinaryTypeSupport.checkJson(field, settings, FormatSettings.BINARY_READ_JSON_AS_STRING);
            codecs[i] = BinaryValueCodec.forReading(field.type(), source);
        }
        allowsColumnwise =
                !hasDefaultFlags && Arrays.stream(codecs).noneMatch(BinaryValueCodec.Lists.class::isInstance);
        columnwise = null;
    }

    @Override
    protected boolean readRow(InputBlockBuilder rows) {
        if (!input.has(1)) {
            return false;
        }
        long start = input.offset();
        try {
            for (int i = 0; i < columns.length; i++) {
                column = columns[i];
                if (column == ColumnMatcher.NONE) {
                    codecs[i].skip(input);
                } else if (!hasDefaultFlags || !BinaryPrimitives.readFlag(input)) {
                    codecs[i].read(input, rows.column(column));
                }
                input.checkRowLength(input.offset() - start);
            }
        } catch (ShardgateException unreadable) {
            throw withLocation(unreadable);
        }
        return true;
    }

    @Override
    protected int readManyRows(InputBlockBuilder rows, int maxRows, long maxBytes) {
        if (columnwise == null && allowsColumnwise) {
            InputBlockBuilder zeros = new InputBlockBuilder(fields, settings);
            zeros.endRows(1);
            columnwise = new ColumnwiseRowReader(input, columns, codecs, zeros.byteSize());
        }
        return columnwise == null ? 0 : columnwise.appendTo(rows, maxRows, maxBytes);
    }

    private List<String> readNames(int count) {
        List<String> fieldNames = new ArrayList<>();
        while (fieldNames.size() < count) {
            fieldNames.add(BinaryPrimitives.readName(input));
            input.checkRowLength(input.offset());
        }
        return fieldNames;
    }
}
