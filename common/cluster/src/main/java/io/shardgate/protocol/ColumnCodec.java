package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Columns as bytes. Numbers are offsets from their minimum, in as few whole bytes as the largest needs. */
final class ColumnCodec {
    private ColumnCodec() {}

    static void write(Column column, ByteWriter out) {
        int rows = column.size();
        if (column instanceof LongColumn numbers) {
            writeNumbers(numbers.values(), rows, out);
        } else if (column instanceof BytesColumn strings) {
            writeLengths(strings.offsets(), rows, out);
            out.writeRaw(strings.bytes(), 0, strings.start(rows));
        } else if (column instanceof NullableColumn nullable) {
            out.writeBytes(nullable.nulls().toByteArray());
            write(nullable.values(), out);
        } else if (column instanceof ListColumn lists) {
            writeLengths(lists.offsets(), rows, out);
            lists.children().forEach(child -> write(child, out));
        }
    }

    /** @param layout an empty column of the kind to read */
    static Column read(Column layout, int rows, ByteReader in) {
        if (layout instanceof LongColumn) {
            return new LongColumn(readNumbers(rows, in));
        }
        if (layout instanceof BytesColumn strings) {
            int[] offsets = readOffsets(rows, strings.fixedWidth(), in);
            int start = in.consume(offsets[rows]);
            return new BytesColumn(
                    strings.fixedWidth(), Arrays.copyOfRange(in.array(), start, start + offsets[rows]), offsets);
        }
        if (layout instanceof NullableColumn nullable) {
            BitSet nulls = BitSet.valueOf(in.readBytes());
            if (nulls.length() > rows) {
                throw in.damaged("a NULL lies past the last row");
            }
            return new NullableColumn(read(nullable.values(), rows, in), nulls);
        }
        int[] offsets = readOffsets(rows, 0, in);
        List<Column> children = new ArrayList<>();
        ((ListColumn) layout).children().forEach(child -> children.add(read(child, offsets[rows], in)));
        return new ListColumn(children, offsets);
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

    /** The differences of the offsets, as {@link #writeNumbers} would write them. */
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

    /** Returns the width. It is at least one byte, so that a reader can check a claimed count against what it has. */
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

    private static int[] readOffsets(int rows, int fixedLength, ByteReader in) {
        long min = in.readVarUInt();
        int width = readWidth(in);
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
        int width = in.readByte();
        if (width < 1 || width > Long.BYTES) {
            throw in.damaged("a number is " + width + " bytes wide");
        }
        return width;
    }
}
