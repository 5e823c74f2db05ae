package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ColumnDictionary;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Encodes the values of one column for {@link BlockCodec}. Numbers and lengths are written as differences from their
 * minimum, each in as few whole bytes as the largest difference needs.
 */
sealed interface ColumnCodec {
    void write(Column column, ByteWriter out);

    Column read(int rows, ByteReader in);

    record NumberCodec() implements ColumnCodec {
        @Override
        public void write(Column column, ByteWriter out) {
            writeNumbers(((LongColumn) column).values(), column.size(), out);
        }

        @Override
        public Column read(int rows, ByteReader in) {
            return new LongColumn(readNumbers(rows, in));
        }
    }

    /**
     * Strings are their lengths and then their bytes. A dictionary is the number of its entries, a zero where the width
     * of the lengths would be, the entries as such strings, and each row's code.
     */
    record BytesCodec(int fixedWidth, boolean keepsDictionaries) implements ColumnCodec {
        private static final int DICTIONARY = 0;

        @Override
        public void write(Column column, ByteWriter out) {
            BytesColumn strings = (BytesColumn) column;
            ColumnDictionary dictionary = keepsDictionaries && strings.dictionary() != null && strings.size() > 0
                    ? ColumnDictionary.of(strings, strings.size() / 4 * 3)
                    : null;
            if (dictionary == null) {
                writePlain(strings, out);
                return;
            }
            int[] codes = dictionary.codes();
            out.writeVarUInt(dictionary.entries().size());
            out.writeByte(DICTIONARY);
            writePlain((BytesColumn) dictionary.entries(), out);
            int width = writeRange(0, dictionary.entries().size() - 1L, out);
            int start = out.reserve(width * codes.length + Integer.BYTES);
            byte[] bytes = out.array();
            for (int row = 0; row < codes.length; row++) {
                LittleEndian.writeInt(bytes, start + width * row, codes[row]);
            }
            out.advance(width * codes.length);
        }

        @Override
        public Column read(int rows, ByteReader in) {
            long first = in.readVarUInt();
            int width = in.readByte();
            if (width != DICTIONARY || !keepsDictionaries) {
                return readPlain(rows, first, checkedWidth(width, in), in);
            }
            if (first < 1 || first > Math.min(rows, in.remaining())) {
                throw in.damaged("a dictionary for " + rows + " rows claims " + first + " entries");
            }
            BytesColumn entries = readPlain((int) first, in.readVarUInt(), readWidth(in), in);
            BytesColumn strings = new BytesColumn(new ColumnDictionary(entries, readCodes(rows, entries.size(), in)));
            if (strings.byteSize() > PackedPiece.MAX_BYTES) {
                throw in.damaged("a dictionary's strings take " + strings.byteSize() + " bytes");
            }
            return strings;
        }

        private static void writePlain(BytesColumn strings, ByteWriter out) {
            writeLengths(strings.offsets(), strings.size(), out);
            out.writeRaw(strings.bytes(), 0, strings.start(strings.size()));
        }

        private BytesColumn readPlain(int rows, long minLength, int width, ByteReader in) {
            int[] offsets = readOffsets(rows, fixedWidth, minLength, width, in);
            int start = in.consume(offsets[rows]);
            return new BytesColumn(fixedWidth, Arrays.copyOfRange(in.array(), start, start + offsets[rows]), offsets);
        }

        private static int[] readCodes(int rows, int entries, ByteReader in) {
            long min = in.readVarUInt();
            int width = readWidth(in);
            int start = in.consume((long) width * rows);
            byte[] bytes = in.array();
            int[] codes = new int[rows];
            for (int row = 0; row < rows; row++) {
                long code = min + LittleEndian.read(bytes, start + width * row, width);
                if (code < 0 || code >= entries) {
                    throw in.damaged("a row has the code " + code + " in a dictionary of " + entries);
                }
                codes[row] = (int) code;
            }
            return codes;
        }
    }

    record NullableCodec(ColumnCodec values) implements ColumnCodec {

        @Override
        public void write(Column column, ByteWriter out) {
            NullableColumn nullable = (NullableColumn) column;
            out.writeBytes(nullable.nulls().toByteArray());
            values.write(nullable.values(), out);
        }

        @Override
        public Column read(int rows, ByteReader in) {
            BitSet nulls = BitSet.valueOf(in.readBytes());
            if (nulls.length() > rows) {
                throw in.damaged("a NULL lies past the last row");
            }
            return new NullableColumn(values.read(rows, in), nulls);
        }
    }

    record ListCodec(List<ColumnCodec> children) implements ColumnCodec {

        @Override
        public void write(Column column, ByteWriter out) {
            ListColumn lists = (ListColumn) column;
            writeLengths(lists.offsets(), lists.size(), out);
            for (int i = 0; i < children.size(); i++) {
                children.get(i).write(lists.child(i), out);
            }
        }

        @Override
        public Column read(int rows, ByteReader in) {
            int[] offsets = readOffsets(rows, 0, in.readVarUInt(), readWidth(in), in);
            List<Column> elements = new ArrayList<>(children.size());
            children.forEach(child -> elements.add(child.read(offsets[rows], in)));
            return new ListColumn(elements, offsets);
        }
    }

    record TupleCodec(List<ColumnCodec> children) implements ColumnCodec {

        @Override
        public void write(Column column, ByteWriter out) {
            for (int i = 0; i < children.size(); i++) {
                children.get(i).write(((TupleColumn) column).child(i), out);
            }
        }

        @Override
        public Column read(int rows, ByteReader in) {
            List<Column> elements = new ArrayList<>(children.size());
            children.forEach(child -> elements.add(child.read(rows, in)));
            return new TupleColumn(elements);
        }
    }

    private static void writeNumbers(long[] numbers, int rows, ByteWriter out) {
        long min = rows == 0 ? 0 : numbers[0];
        long max = min;
        for (int row = 1; row < rows; row++) {
            min = Math.min(min, numbers[row]);
            max = Math.max(max, numbers[row]);
        }
        int width = writeRange(min, max, out);
        int start = out.reserve(width * rows + Long.BYTES);
        byte[] bytes = out.array();
        for (int row = 0; row < rows; row++) {
            LittleEndian.writeLong(bytes, start + width * row, numbers[row] - min);
        }
        out.advance(width * rows);
    }

    /** Writes the length of each value, in the encoding of {@link #writeNumbers}. */
    private static void writeLengths(int[] offsets, int rows, ByteWriter out) {
        int min = rows == 0 ? 0 : offsets[1] - offsets[0];
        int max = min;
        for (int row = 1; row < rows; row++) {
            min = Math.min(min, offsets[row + 1] - offsets[row]);
            max = Math.max(max, offsets[row + 1] - offsets[row]);
        }
        int width = writeRange(min, max, out);
        int start = out.reserve(width * rows + Integer.BYTES);
        byte[] bytes = out.array();
        for (int row = 0; row < rows; row++) {
            LittleEndian.writeInt(bytes, start + width * row, offsets[row + 1] - offsets[row] - min);
        }
        out.advance(width * rows);
    }

    /**
     * Writes the minimum and the width in bytes, and returns the width. That is at least 1, so that a reader can check
     * a claimed number of rows against the bytes that it has.
     */
    private static int writeRange(long min, long max, ByteWriter out) {
        int width = Math.max(1, Long.BYTES - Long.numberOfLeadingZeros(max - min) / Byte.SIZE);
        out.writeVarUInt(min);
        out.writeByte(width);
        return width;
    }

    private static long[] readNumbers(int rows, ByteReader in) {
        long min = in.readVarUInt();
        int width = readWidth(in);
        int start = in.consume((long) width * rows);
        long[] numbers = new long[rows];
        for (int row = 0; row < rows; row++) {
            numbers[row] = min + LittleEndian.read(in.array(), start + width * row, width);
        }
        return numbers;
    }

    private static int[] readOffsets(int rows, int fixedLength, long min, int width, ByteReader in) {
        int start = in.consume((long) width * rows);
        int[] offsets = new int[rows + 1];
        for (int row = 0; row < rows; row++) {
            long length = min + LittleEndian.read(in.array(), start + width * row, width);
            if (length < 0 || length > in.remaining() - offsets[row] || (fixedLength > 0 && length != fixedLength)) {
                throw in.damaged("a value claims a length of " + length);
            }
            offsets[row + 1] = offsets[row] + (int) length;
        }
        return offsets;
    }

    private static int readWidth(ByteReader in) {
        return checkedWidth(in.readByte(), in);
    }

    private static int checkedWidth(int width, ByteReader in) {
        if (width < 1 || width > Long.BYTES) {
            throw in.damaged("a number is " + width + " bytes wide");
        }
        return width;
    }
}
