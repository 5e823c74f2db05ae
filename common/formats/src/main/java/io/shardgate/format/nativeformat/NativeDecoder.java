package io.shardgate.format.nativeformat;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.InputBuffer;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.rowbinary.BinaryPrimitives;
import io.shardgate.format.rowbinary.BinaryValueCodec;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Decodes the columns of one Native block. Past a few megabytes, a column grows only as its bytes arrive. All columns share one memory
 * limit, so a count that the block merely claims cannot exhaust the heap.
 */
final class NativeDecoder {
    /** How many values are decoded in one loop. */
    private static final int RUN_VALUES = 512;

    /** The most that is set aside for values which a column claims to have, before they have arrived. */
    private static final int RESERVED_BYTES = 4 << 20;

    private final int[] starts = new int[RUN_VALUES + 1];
    private final InputBuffer input;
    private final ReaderInput source;
    private final long maxBytes;
    private long bytes;
    /** The index within its column of the value that is being read, so that an error can name the row. */
    private int index;

    NativeDecoder(InputBuffer input, ReaderInput source, long maxBytes) {
        this.source = source;
        this.input = input;
        this.maxBytes = maxBytes;
    }

    String readName() {
        String name = BinaryPrimitives.readName(input);
        charge(name.length());
        return name;
    }

    /** Reads one column. An error in the data has the detail {@code row}, counted from the start of the block. */
    Column readColumn(DataType type, int rows) {
        index = 0;
        try {
            if (rows > 0) {
                NativeLayout.of(type).versioned().forEach(kind -> NativeLayout.checkVersion(kind, readUInt64()));
            }
            return read(type, rows);
        } catch (ShardgateException unreadable) {
            throw input.failed() ? unreadable : unreadable.withDetail("row", index + 1);
        }
    }

    /** Refuses a count that cannot fit in the memory limit, given that every value takes at least a byte. */
    int checkCount(long count) {
        if (count < 0 || count > Math.min(maxBytes, Integer.MAX_VALUE - 1)) {
            throw tooLarge();
        }
        return (int) count;
    }

    /** Counts bytes against the block's memory limit. */
    void charge(long more) {
        bytes += more;
        if (bytes > maxBytes) {
            throw tooLarge();
        }
    }

    private Column read(DataType type, int count) {
        NativeLayout layout = NativeLayout.of(type);
        return switch (layout.kind()) {
            case SCALARS, JSON -> readScalars(type, count, new BitSet());
            case NULLABLE -> readNullable(type, count);
            case DICTIONARY -> readLowCardinality(type, count);
            case LISTS -> readLists(layout.children(), count);
            case TUPLES ->
                new TupleColumn(layout.children().stream()
                        .map(element -> read(element, count))
                        .toList());
        };
    }

    private Column readNullable(DataType type, int count) {
        BitSet nulls = new BitSet();
        for (int i = 0; i < count; i++) {
            if (BinaryPrimitives.readFlag(input)) {
                nulls.set(i);
            }
        }
        return new NullableColumn(readScalars(type.baseType(), count, nulls), nulls);
    }

    /** Reads values of a scalar type. Those in NULL rows are placeholders, and are skipped without validation. */
    private Column readScalars(DataType type, int count, BitSet nulls) {
        BinaryValueCodec codec = BinaryValueCodec.forReading(type, source);
        Column values = type.newColumn();
        boolean readsRuns = true;
        int nextNull = -1;
        for (index = 0; index < count; ) {
            long before = values.byteSize();
            if (nextNull < index) {
                nextNull = nulls.length() <= index ? count : nulls.nextSetBit(index);
            }
            int run = readsRuns ? findRun(codec, nextNull - index) : 0;
            if (run > 0) {
                readsRuns = readRun(codec, run, values);
            } else if (index == nextNull) {
                codec.skip(input);
                values.appendZero();
            } else {
                codec.read(input, values);
            }
            if (index < RUN_VALUES && values.size() >= RUN_VALUES) {
                reserveRest(values, count);
            }
            index = values.size();
            charge(values.byteSize() - before);
        }
        return values;
    }

    /** Makes room for the values that are still to come, judging by the first, so that the column need not grow. */
    private static void reserveRest(Column values, int count) {
        long times = Math.min(count * 9L / 8 / values.size(), RESERVED_BYTES / values.byteSize());
        values.reserveTimes((int) times);
    }

    /** Notes in {@link #starts} where the next values that are wholly buffered start, and returns their number. */
    private int findRun(BinaryValueCodec codec, int most) {
        int wanted = Math.min(most, starts.length - 1);
        int width = codec.fixedWidth();
        int at = input.position;
        int found = 0;
        if (width > 0) {
            for (int whole = Math.min(wanted, (input.limit - at) / width); found < whole; at += width) {
                starts[found++] = at;
            }
        } else {
            while (found < wanted && at < input.limit) {
                int end = codec.end(input.bytes, at);
                if (end > input.limit || !input.allowsRowOf(end - at)) {
                    break;
                }
                starts[found++] = at;
                at = end;
            }
        }
        starts[found] = at;
        return found;
    }

    /** Returns false and reads nothing if a value is bad. Reading them singly then finds its row. */
    private boolean readRun(BinaryValueCodec codec, int count, Column values) {
        try {
            codec.readEach(input, starts, count, values);
            input.position = starts[count];
            return true;
        } catch (ShardgateException unreadable) {
            values.truncate(index);
            input.position = starts[0];
            return false;
        }
    }

    private Column readLists(List<DataType> childTypes, int count) {
        IntArrayList offsets = IntArrayList.of(0);
        for (index = 0; index < count; index++) {
            int end = checkCount(readUInt64());
            NativeLayout.require(end >= offsets.getInt(index), "an array that ends before it starts");
            offsets.add(end);
            charge(Integer.BYTES);
        }
        try {
            List<Column> children = childTypes.stream()
                    .map(child -> read(child, offsets.getInt(count)))
                    .toList();
            return new ListColumn(children, offsets.toIntArray());
        } catch (ShardgateException unreadable) {
            int element = index;
            index = (int)
                    offsets.intStream().skip(1).filter(end -> end <= element).count();
            throw unreadable;
        }
    }

    /**
     * Reads a LowCardinality column: one or more groups of a dictionary followed by indexes into it. In a Nullable
     * column, index 0 means NULL.
     */
    private Column readLowCardinality(DataType type, int count) {
        Column values = type.baseType().newColumn();
        BitSet nulls = new BitSet();
        while (values.size() < count) {
            int width = NativeLayout.indexWidth(readUInt64());
            Column dictionary = readDictionary(type, values.size());
            long indexes = readUInt64();
            NativeLayout.require(
                    indexes > 0 && indexes <= count - values.size(), "a dictionary with the wrong number of rows");
            index = values.size();
            IntArrayList positions = readPositions((int) indexes, width, dictionary);
            for (int i = 0; type.isNullable() && i < positions.size(); i++) {
                nulls.set(values.size() + i, positions.getInt(i) == 0);
            }
            Column group = dictionary.gather(positions.elements(), 0, positions.size());
            if (values.size() == 0) {
                values = group;
            } else {
                values.appendRange(group, 0, group.size());
            }
        }
        return type.isNullable() ? new NullableColumn(values, nulls) : values;
    }

    /** Reads indexes into a dictionary, and charges for the values that they stand for. */
    private IntArrayList readPositions(int count, int width, Column dictionary) {
        IntArrayList positions = new IntArrayList(Math.min(count, RESERVED_BYTES / Integer.BYTES));
        int[] offsets = dictionary instanceof BytesColumn strings ? strings.offsets() : null;
        int entries = dictionary.size();
        while (positions.size() < count) {
            int run = Math.max(1, Math.min(count - positions.size(), (input.limit - input.position) / width));
            int start = BinaryPrimitives.take(input, run * width);
            long valueBytes = (long) run * (offsets == null ? Long.BYTES : Integer.BYTES);
            int first = positions.size();
            positions.size(first + run);
            int[] into = positions.elements();
            for (int i = 0; i < run; i++) {
                long position = LittleEndian.read(input.bytes, start + i * width, width);
                if (position < 0 || position >= entries) {
                    index += i;
                    throw NativeLayout.blockHas("a position outside its dictionary");
                }
                into[first + i] = (int) position;
                valueBytes += offsets == null ? 0 : offsets[(int) position + 1] - offsets[(int) position];
            }
            charge(valueBytes);
            index += run;
        }
        return positions;
    }

    private Column readDictionary(DataType type, int firstRow) {
        BitSet nulls = new BitSet();
        nulls.set(0, type.isNullable());
        try {
            return readScalars(type.baseType(), checkCount(readUInt64()), nulls);
        } finally {
            index = firstRow;
        }
    }

    private long readUInt64() {
        return BinaryPrimitives.readUnsigned(input, Long.BYTES);
    }

    private ShardgateException tooLarge() {
        return ErrorCode.LIMIT_EXCEEDED.exception("A Native block would take more than " + maxBytes
                + " bytes of memory. Send the rows in smaller blocks");
    }
}
