package io.shardgate.format.nativeformat;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.rowbinary.BinaryValueCodec;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.ParseErrors;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds where the Native blocks of a connection end, and copies them in the {@linkplain NativeRevision#PLAIN plain}
 * layout. A block does not say how long it is, so its types and lengths are read. Its values are only passed over, and
 * nothing is allocated for them.
 */
public final class NativeBlockScanner {
    private static final int MAX_NAME_BYTES = 256 << 10;
    private static final int OVERFLOW_FIELD = 1;
    private static final int BUCKET_FIELD = 2;

    private final NativeRevision revision;
    private final long maxBytes;

    /** The types that the blocks are expected to name, which need no parsing. */
    private final Map<String, DataType> expected = new HashMap<>();

    /** The bytes of the blocks before the present one. */
    private long scanned;

    /** The offset of the input that the present block must not pass. */
    private long end;

    private long sharedBytes;

    /** @param maxBytes the limit on all the blocks together */
    public NativeBlockScanner(NativeRevision revision, List<Field> expectedFields, long maxBytes) {
        this.revision = revision;
        this.maxBytes = maxBytes;
        expectedFields.forEach(field -> expected.put(field.type().toString(), field.type()));
    }

    /** Copies the next block. Returns false if it has no columns, which ends a sequence of blocks. */
    public boolean copyBlock(WireInput input, OutputStream plain) throws IOException {
        long start = input.offset();
        sharedBytes = 0;
        end = start + Math.min(maxBytes - scanned, Long.MAX_VALUE - start);
        skipBlockInfo(input);
        input.copyTo(plain);
        int columns = ColumnMatcher.checkCount(input.readCount("The number of a block's columns", Integer.MAX_VALUE));
        long rows = input.readCount("The number of a block's rows", columns == 0 ? 0 : Integer.MAX_VALUE);
        for (int i = 0; i < columns; i++) {
            long columnStart = input.offset();
            String name = input.readString("a column's name", MAX_NAME_BYTES);
            try {
                scanColumn(input, columnStart, rows, plain);
            } catch (ShardgateException unreadable) {
                throw unreadable.withDetail("column", name).withMessage("Column " + name + ": " + unreadable.message());
            }
        }
        input.copyTo(null);
        skip(input, 0, 1);
        scanned += input.offset() - start;
        return columns > 0;
    }

    /** The bytes of the last block that belong to no single row: its columns' headers and dictionaries. */
    public long sharedBytes() {
        return sharedBytes;
    }

    private void skipBlockInfo(WireInput input) throws IOException {
        if (!revision.has(NativeRevision.Feature.BLOCK_INFO)) {
            return;
        }
        for (long field = input.readVarUInt(); field != 0; field = input.readVarUInt()) {
            NativeLayout.require(field == OVERFLOW_FIELD || field == BUCKET_FIELD, "an unknown field in its info");
            skip(input, 1, field == OVERFLOW_FIELD ? 1 : Integer.BYTES);
        }
    }

    private void scanColumn(WireInput input, long start, long rows, OutputStream plain) throws IOException {
        String name = input.readString("a column's type", MAX_NAME_BYTES);
        if (revision.has(NativeRevision.Feature.CUSTOM_SERIALIZATION)) {
            input.copyTo(null);
            NativeLayout.require(input.readByte() == 0, "a custom serialization, which this revision does not allow");
            input.copyTo(plain);
        }
        skip(input, 0, 1);
        if (rows > 0) {
            DataType type = expected.containsKey(name) ? expected.get(name) : SqlParser.type(name);
            for (NativeLayout.Kind kind : NativeLayout.of(type).versioned()) {
                NativeLayout.checkVersion(kind, input.readUInt64());
            }
            sharedBytes += input.offset() - start;
            scan(input, type, rows);
        }
    }

    private void scan(WireInput input, DataType type, long count) throws IOException {
        if (count == 0) {
            return;
        }
        NativeLayout layout = NativeLayout.of(type);
        switch (layout.kind()) {
            case SCALARS, JSON -> scanScalars(input, type, count);
            case NULLABLE -> {
                skip(input, count, 1);
                scanScalars(input, type.baseType(), count);
            }
            case DICTIONARY -> scanDictionaries(input, type.baseType(), count);
            case LISTS -> {
                skip(input, count - 1, Long.BYTES);
                scanEach(input, layout.children(), checked(input, input.readUInt64(), 1));
            }
            case TUPLES -> scanEach(input, layout.children(), count);
        }
    }

    private void scanEach(WireInput input, List<DataType> types, long count) throws IOException {
        for (DataType type : types) {
            scan(input, type, count);
        }
    }

    private void scanScalars(WireInput input, DataType type, long count) throws IOException {
        if (type instanceof AggregateFunctionType states) {
            throw ParseErrors.stateAsInput(states);
        }
        int width = BinaryValueCodec.forWriting(type).fixedWidth();
        if (width > 0) {
            skip(input, count, width);
            return;
        }
        for (long left = checked(input, count, 1); left > 0; ) {
            left -= input.skipShortStrings(left);
            if (left > 0) {
                skip(input, input.readVarUInt(), 1);
                left--;
            }
        }
    }

    private void scanDictionaries(WireInput input, DataType entries, long count) throws IOException {
        for (long left = count; left > 0; ) {
            long start = input.offset();
            int indexWidth = NativeLayout.indexWidth(input.readUInt64());
            scanScalars(input, entries, input.readUInt64());
            long indexes = input.readUInt64();
            NativeLayout.require(indexes > 0 && indexes <= left, "a dictionary with the wrong number of rows");
            sharedBytes += input.offset() - start;
            skip(input, indexes, indexWidth);
            left -= indexes;
        }
    }

    private void skip(WireInput input, long count, int width) throws IOException {
        input.skip(checked(input, count, width) * width);
    }

    /** Refuses a count of values that would pass the limit, before any of them is waited for. */
    private long checked(WireInput input, long count, int width) {
        long room = end - input.offset();
        if (count < 0 || room < 0 || count > room / width) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("The blocks are larger than " + maxBytes
                    + " bytes (shardgate.limits.body). Send the rows in several inserts");
        }
        return count;
    }
}
