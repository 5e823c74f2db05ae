package io.shardgate.format.nativeformat;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.HeaderTypes;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.RowReader;
import io.shardgate.format.rowbinary.BinaryPrimitives;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.DataType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.NullableType;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads Native, which is a sequence of blocks of named, typed columns. Each block is decoded whole and cast to the
 * table's types. Its rows are then handed out so that they form the same blocks as in any other format.
 */
public final class NativeReader extends RowReader {
    /** A block may take as much memory as this many of the longest rows. */
    private static final int BLOCK_LIMIT_IN_ROWS = 4;

    private final ReaderInput source;
    private final long maxBlockBytes;
    private final List<Column> block = new ArrayList<>();
    private int[] columns = {};
    private int blockRows;
    private int nextRow;
    private long blockOffset;

    /** Whether ranges of the block's columns can be appended as they are, with the same result as row by row. */
    private boolean isCopyable;

    /** The memory of a row that omits every value, or -1 until it is needed. */
    private long zeroRowBytes = -1;

    public NativeReader(ReaderInput source) {
        super(source);
        this.source = source;
        maxBlockBytes = (long) BLOCK_LIMIT_IN_ROWS * source.context().maxRowBytes();
    }

    @Override
    protected void start() {}

    @Override
    protected boolean readRow(InputBlockBuilder rows) {
        while (nextRow == blockRows) {
            block.clear();
            if (!input.has(1)) {
                return false;
            }
            readBlock();
        }
        for (int i = 0; i < columns.length; i++) {
            if (columns[i] == ColumnMatcher.NONE) {
                continue;
            }
            Column values = block.get(i);
            if (values instanceof NullableColumn nullable && nullable.isNull(nextRow)) {
                appendNull(rows, columns[i]);
            } else {
                withoutNulls(rows.column(columns[i])).appendRange(withoutNulls(values), nextRow, nextRow + 1);
            }
        }
        nextRow++;
        return true;
    }

    @Override
    protected int readManyRows(InputBlockBuilder rows, int maxRows, long maxBytes) {
        int count = isCopyable ? Math.min(blockRows - nextRow, maxRows - rows.size()) : 0;
        // The row that fills the block is left to readRow.
        while (count > 0 && rows.byteSize() + mostBytesOf(count) >= maxBytes) {
            count /= 2;
        }
        if (count <= 0) {
            return 0;
        }
        for (int i = 0; i < columns.length; i++) {
            if (columns[i] != ColumnMatcher.NONE) {
                Column into = rows.column(columns[i]);
                Column values = block.get(i);
                (hasNulls(values) ? into : withoutNulls(into))
                        .appendRange(hasNulls(values) ? values : withoutNulls(values), nextRow, nextRow + count);
            }
        }
        rows.endRows(count);
        if (!rows.arraySizesAgreeInLast(count)) {
            rows.truncate(rows.size() - count);
            isCopyable = false;
            return 0;
        }
        nextRow += count;
        return count;
    }

    /** A block's bytes are read before any of its rows, so only the share of the rows that were handed out counts. */
    @Override
    protected long bytesRead() {
        return blockOffset + (input.offset() - blockOffset) * nextRow / Math.max(1, blockRows);
    }

    private long mostBytesOf(int count) {
        if (zeroRowBytes < 0) {
            InputBlockBuilder zeros = new InputBlockBuilder(fields, settings);
            zeros.endRows(1);
            zeroRowBytes = zeros.byteSize();
        }
        long bytes = zeroRowBytes * count;
        for (Column values : block) {
            bytes += bytesOf(withoutNulls(values), nextRow, nextRow + count);
        }
        return bytes;
    }

    /** The share of these rows in {@link Column#byteSize}. */
    private static long bytesOf(Column values, int from, int to) {
        if (values instanceof LongColumn) {
            return (long) Long.BYTES * (to - from);
        }
        if (values instanceof BytesColumn strings) {
            return (long) Integer.BYTES * (to - from) + strings.start(to) - strings.start(from);
        }
        long bytes = values instanceof ListColumn ? (long) Integer.BYTES * (to - from) : 0;
        for (Column child : values.children()) {
            bytes += values instanceof ListColumn lists
                    ? bytesOf(withoutNulls(child), lists.start(from), lists.start(to))
                    : bytesOf(withoutNulls(child), from, to);
        }
        return bytes;
    }

    private static boolean hasNulls(Column column) {
        return column instanceof NullableColumn nullable && !nullable.nulls().isEmpty();
    }

    private static Column withoutNulls(Column column) {
        return column instanceof NullableColumn nullable ? nullable.values() : column;
    }

    private void appendNull(InputBlockBuilder rows, int index) {
        try {
            rows.appendNull(index);
        } catch (ShardgateException refused) {
            column = index;
            throw withLocation(refused);
        }
    }

    private void readBlock() {
        blockOffset = input.offset();
        int width = ColumnMatcher.checkCount(BinaryPrimitives.readVarUInt(input));
        NativeDecoder decoder = new NativeDecoder(input, source, maxBlockBytes);
        blockRows = decoder.checkCount(BinaryPrimitives.readVarUInt(input));
        nextRow = 0;
        List<String> fieldNames = new ArrayList<>();
        List<DataType> types = new ArrayList<>();
        try {
            while (fieldNames.size() < width) {
                column = ColumnMatcher.NONE;
                fieldNames.add(decoder.readName());
                column = matcher.find(fieldNames.get(block.size()));
                String type = decoder.readName();
                types.add(
                        column == ColumnMatcher.NONE
                                ? SqlParser.type(type)
                                : HeaderTypes.parse(type, fields.get(column).type()));
                block.add(decoder.readColumn(types.get(block.size()), blockRows));
            }
        } catch (ShardgateException unreadable) {
            throw locatedInBlock(unreadable);
        }
        // Which column a name fills may depend on the names after it.
        columns = width == 0 && blockRows == 0 ? new int[0] : matcher.byName(fieldNames);
        isCopyable = true;
        for (int i = 0; i < columns.length; i++) {
            column = columns[i];
            if (column == ColumnMatcher.NONE) {
                continue;
            }
            // A NULL may stand for a default, and a cast may leave any value under it.
            isCopyable &= !hasNulls(block.get(i))
                    || HeaderTypes.holdSameValues(
                            types.get(i), fields.get(column).type());
            try {
                block.set(i, convert(block.get(i), types.get(i), decoder));
            } catch (ShardgateException misfit) {
                throw locatedInBlock(misfit);
            }
        }
        column = ColumnMatcher.NONE;
    }

    private ShardgateException locatedInBlock(ShardgateException error) {
        row += error.details().get("row") instanceof Number inBlock ? inBlock.longValue() - 1 : 0;
        return withLocation(error);
    }

    private Column convert(Column values, DataType declared, NativeDecoder decoder) {
        DataType wanted = fields.get(column).type();
        if (declared.isNullable() && !wanted.isNullable() && wanted.canBeNullable()) {
            // Keep the NULLs through the cast, because readRow may replace them with the column's default.
            wanted = new NullableType(wanted.withoutLowCardinality());
        }
        if (HeaderTypes.holdSameValues(declared, wanted)) {
            return values;
        }
        if (wanted.baseType() instanceof FixedStringType padded) {
            decoder.charge((long) padded.length() * blockRows);
        }
        return InsertCast.cast(values, declared, wanted);
    }
}
