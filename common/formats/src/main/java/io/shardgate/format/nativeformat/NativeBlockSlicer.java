package io.shardgate.format.nativeformat;

import io.shardgate.binary.LittleEndian;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.rowbinary.BinaryPrimitives;
import io.shardgate.format.rowbinary.BinaryValueCodec;
import io.shardgate.io.Spool;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.DataType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** Cuts a spooled Native block into blocks of fewer rows. It copies ranges of bytes, and decodes no value. */
final class NativeBlockSlicer {
    /** A value of one byte takes eight once it is decoded, and this many still fit the reader's limit. */
    static final long SLICE_BYTES = 4 << 20;

    static final long SLICE_ROWS = 1 << 16;

    /** Each slice repeats the dictionaries, so this bounds the work that they cause. */
    private static final long MAX_SLICES = 256;

    private static final int BUFFER_BYTES = 32 << 10;

    /** The names and types are held on the heap, and repeated in each slice. */
    private static final int MAX_HEADER_BYTES = 1 << 20;

    private final Spool spool;
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private final List<Cursor> columns = new ArrayList<>();
    private final long rowsPerSlice;
    private long rowsLeft;

    /** A place in one column's values, which moves on as they are copied. */
    private interface Cursor {
        void copyNext(long count, OutputStream out) throws IOException;
    }

    /** @param bytes the block's length, which decides the number of slices */
    NativeBlockSlicer(Spool spool, long start, long bytes) throws IOException {
        this.spool = spool;
        SpoolInput input = at(start);
        long width = input.readVarUInt();
        rowsLeft = input.readVarUInt();
        long slices = slicesOf(bytes, rowsLeft);
        rowsPerSlice = (rowsLeft + slices - 1) / slices;
        long headerBytes = 0;
        while (columns.size() < width && rowsLeft > 0) {
            long from = input.position();
            input.skipValues(1, 0);
            DataType type = SqlParser.type(input.readString("a column's type", MAX_HEADER_BYTES));
            input.skipValues(NativeLayout.of(type).versioned().size(), Long.BYTES);
            int length = (int) (input.position() - from);
            headerBytes += length;
            if (headerBytes > MAX_HEADER_BYTES) {
                throw ErrorCode.LIMIT_EXCEEDED.exception(
                        "A block's names and types are longer than " + MAX_HEADER_BYTES + " bytes");
            }
            byte[] header = spool.read(from, length);
            columns.add(all(List.of((count, out) -> out.write(header), cursorOf(type, rowsLeft, input))));
        }
    }

    static long slicesOf(long bytes, long rows) {
        return Math.min(MAX_SLICES, Math.max(bytes / SLICE_BYTES, rows / SLICE_ROWS) + 1);
    }

    /** Writes the next slice, or returns false after the last. */
    boolean writeNext(OutputStream out) throws IOException {
        long rows = Math.min(rowsLeft, rowsPerSlice);
        if (rows == 0) {
            return false;
        }
        TextBuffer counts = new TextBuffer();
        BinaryPrimitives.writeVarUInt(columns.size(), counts);
        BinaryPrimitives.writeVarUInt(rows, counts);
        out.write(counts.bytes(), 0, counts.end());
        all(columns).copyNext(rows, out);
        rowsLeft -= rows;
        return true;
    }

    /** Returns a cursor at the input's position, and moves the input past the column. */
    private Cursor cursorOf(DataType type, long count, SpoolInput input) throws IOException {
        NativeLayout layout = NativeLayout.of(type);
        return switch (layout.kind()) {
            case SCALARS, JSON -> new Values(input, count, widthOf(type));
            case NULLABLE -> all(List.of(new Values(input, count, 1), new Values(input, count, widthOf(type))));
            case DICTIONARY -> new Dictionaries(input, count, widthOf(type));
            case LISTS -> new Lists(input, count, layout.children());
            case TUPLES -> cursorOfEach(layout.children(), count, input);
        };
    }

    private Cursor cursorOfEach(List<DataType> types, long count, SpoolInput input) throws IOException {
        List<Cursor> cursors = new ArrayList<>();
        for (DataType type : types) {
            cursors.add(cursorOf(type, count, input));
        }
        return all(cursors);
    }

    private static Cursor all(List<Cursor> cursors) {
        return (count, out) -> {
            for (Cursor cursor : cursors) {
                cursor.copyNext(count, out);
            }
        };
    }

    private static int widthOf(DataType type) {
        return BinaryValueCodec.forWriting(type.baseType()).fixedWidth();
    }

    private SpoolInput at(long position) {
        return new SpoolInput(spool, position, buffer);
    }

    private final class Values implements Cursor {
        private final int width;
        private long position;

        Values(SpoolInput input, long count, int width) throws IOException {
            this.width = width;
            position = input.position();
            input.skipValues(count, width);
        }

        @Override
        public void copyNext(long count, OutputStream out) throws IOException {
            SpoolInput input = at(position);
            input.copyTo(out);
            input.skipValues(count, width);
            input.copyTo(null);
            position = input.position();
        }
    }

    /** The ends of a slice's lists count from the slice's first element. */
    private final class Lists implements Cursor {
        private final long elements;
        private final Cursor children;
        private long position;
        private long copied;

        Lists(SpoolInput input, long count, List<DataType> childTypes) throws IOException {
            position = input.position();
            input.skipValues(count - 1, Long.BYTES);
            elements = count == 0 ? 0 : input.readUInt64();
            children = cursorOfEach(childTypes, elements, input);
        }

        @Override
        public void copyNext(long count, OutputStream out) throws IOException {
            SpoolInput input = at(position);
            TextBuffer ends = new TextBuffer();
            long first = copied;
            for (long i = 1; i <= count; i++) {
                long end = input.readUInt64();
                NativeLayout.require(end >= copied && end <= elements, "an array that ends before it starts");
                BinaryPrimitives.write(end - first, Long.BYTES, ends);
                copied = end;
                if (i == count || ends.end() >= BUFFER_BYTES) {
                    out.write(ends.bytes(), 0, ends.end());
                    ends.clear();
                }
            }
            position = input.position();
            children.copyNext(copied - first, out);
        }
    }

    /** Each slice gets the whole dictionary, and its own share of the indexes. */
    private final class Dictionaries implements Cursor {
        private final int entryWidth;
        private long dictionaryStart;
        private long dictionaryEnd;
        private int indexWidth;
        private long indexesLeft;
        private long position;

        Dictionaries(SpoolInput input, long count, int entryWidth) throws IOException {
            this.entryWidth = entryWidth;
            long start = input.position();
            for (long left = count; left > 0; left -= indexesLeft) {
                passDictionary(input);
                input.skipValues(indexesLeft, indexWidth);
            }
            position = start;
            indexesLeft = 0;
        }

        @Override
        public void copyNext(long count, OutputStream out) throws IOException {
            for (long left = count; left > 0; ) {
                if (indexesLeft == 0) {
                    passDictionary(at(position));
                }
                long indexes = Math.min(left, indexesLeft);
                at(dictionaryStart).transferTo(out, dictionaryEnd - dictionaryStart);
                byte[] number = new byte[Long.BYTES];
                LittleEndian.writeLong(number, 0, indexes);
                out.write(number);
                at(position).transferTo(out, indexes * indexWidth);
                position += indexes * indexWidth;
                indexesLeft -= indexes;
                left -= indexes;
            }
        }

        private void passDictionary(SpoolInput input) throws IOException {
            dictionaryStart = input.position();
            indexWidth = NativeLayout.indexWidth(input.readUInt64());
            input.skipValues(input.readUInt64(), entryWidth);
            dictionaryEnd = input.position();
            indexesLeft = input.readUInt64();
            position = input.position();
        }
    }
}
