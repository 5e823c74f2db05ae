package io.shardgate.format.rowbinary;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.InputBuffer;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import java.math.BigInteger;
import java.time.temporal.ValueRange;
import java.util.Arrays;
import java.util.stream.IntStream;

/** The RowBinary and Native codecs of the types of a fixed width. {@link BinaryCodecSelector} chooses among them. */
final class ScalarCodecs {
    private ScalarCodecs() {}

    private static ShardgateException invalidNumber(ErrorCode code, Object number, DataType type, String reason) {
        return code.exception("Cannot read the number " + number + " as " + type + ": " + reason)
                .withDetail("value", number.toString());
    }

    private abstract static class Fixed implements BinaryValueCodec {
        final int width;

        Fixed(int width) {
            this.width = width;
        }

        @Override
        public void skip(InputBuffer input) {
            BinaryPrimitives.take(input, width);
        }

        @Override
        public final int end(byte[] buffer, int start) {
            return start + width;
        }

        @Override
        public final int fixedWidth() {
            return width;
        }
    }

    static class Integers extends Fixed {
        private final DataType type;
        private final boolean signed;
        private final ValueRange range;

        Integers(DataType type, int width, boolean signed) {
            super(width);
            this.type = type;
            this.signed = signed;
            range = ValueRanges.of(type);
        }

        @Override
        public void read(InputBuffer input, Column into) {
            int start = BinaryPrimitives.take(input, width);
            ((LongColumn) into).append(valueAt(input.bytes, start));
        }

        @Override
        public void readEach(InputBuffer input, int[] starts, int count, Column into) {
            LongColumn numbers = (LongColumn) into;
            int first = numbers.extend(count);
            long[] values = numbers.values();
            for (int i = 0; i < count; i++) {
                values[first + i] = valueAt(input.bytes, starts[i]);
            }
        }

        private long valueAt(byte[] buffer, int start) {
            int unused = Long.SIZE - Byte.SIZE * width;
            long raised = InputBuffer.readLong(buffer, start) << unused;
            long value = signed ? raised >> unused : raised >>> unused;
            check(value);
            return value;
        }

        void check(long value) {
            if (!range.isValidValue(value)) {
                throw invalidNumber(
                        ErrorCode.INCORRECT_DATA,
                        value,
                        type,
                        "it is outside the type's range, " + ValueRanges.describe(type));
            }
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            BinaryPrimitives.write(((LongColumn) column).get(row), width, into);
        }

        @Override
        public void printEach(Column column, int from, int to, TextBuffer into) {
            BinaryPrimitives.writeEach(((LongColumn) column).values(), from, to, width, into);
        }
    }

    static final class Enums extends Integers {
        private final EnumType enumeration;
        private final int[] numbers;

        Enums(EnumType enumeration) {
            super(enumeration, enumeration.width(), true);
            this.enumeration = enumeration;
            numbers = enumeration.names().keySet().stream()
                    .mapToInt(Integer::intValue)
                    .toArray();
        }

        @Override
        void check(long number) {
            if (Arrays.binarySearch(numbers, (int) number) < 0) {
                throw invalidNumber(ErrorCode.UNKNOWN_ELEMENT_OF_ENUM, number, enumeration, "there is no such element");
            }
        }
    }

    static final class Floats extends Fixed {
        Floats(int width) {
            super(width);
        }

        @Override
        public void read(InputBuffer input, Column into) {
            long bits = BinaryPrimitives.readUnsigned(input, width);
            ((LongColumn) into)
                    .appendDouble(
                            width == Float.BYTES ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits));
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            LongColumn floats = (LongColumn) column;
            BinaryPrimitives.write(
                    width == Float.BYTES ? Float.floatToIntBits((float) floats.getDouble(row)) : floats.get(row),
                    width,
                    into);
        }
    }

    static class Bytes extends Fixed {
        Bytes(int width) {
            super(width);
        }

        @Override
        public void read(InputBuffer input, Column into) {
            int start = BinaryPrimitives.take(input, width);
            ((BytesColumn) into).append(input.bytes, start, start + width);
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            BytesColumn values = (BytesColumn) column;
            into.append(values.bytes(), values.start(row), values.end(row));
        }
    }

    static final class WideDecimals extends Bytes {
        private final DecimalType type;
        // The first values above and below the type's range, as little-endian words.
        private final long[] tooLarge;
        private final long[] tooSmall;

        WideDecimals(DecimalType type) {
            super(type.width());
            this.type = type;
            BigInteger bound = BigInteger.TEN.pow(type.precision());
            tooLarge = wordsOf(bound);
            tooSmall = wordsOf(bound.negate());
        }

        @Override
        public void read(InputBuffer input, Column into) {
            int start = BinaryPrimitives.take(input, width);
            if (compare(input.bytes, start, tooLarge) >= 0 || compare(input.bytes, start, tooSmall) <= 0) {
                byte[] bigEndian = new byte[width];
                for (int i = 0; i < width; i++) {
                    bigEndian[i] = input.bytes[start + width - 1 - i];
                }
                throw invalidNumber(
                        ErrorCode.INCORRECT_DATA,
                        new BigInteger(bigEndian),
                        type,
                        "it has more than " + type.precision() + " digits");
            }
            ((BytesColumn) into).append(input.bytes, start, start + width);
        }

        private long[] wordsOf(BigInteger number) {
            return IntStream.range(0, width / Long.BYTES)
                    .mapToLong(i -> number.shiftRight(Long.SIZE * i).longValue())
                    .toArray();
        }

        private static int compare(byte[] buffer, int start, long[] words) {
            int i = words.length - 1;
            int comparison = Long.compare(InputBuffer.readLong(buffer, start + Long.BYTES * i), words[i]);
            while (comparison == 0 && --i >= 0) {
                comparison = Long.compareUnsigned(InputBuffer.readLong(buffer, start + Long.BYTES * i), words[i]);
            }
            return comparison;
        }
    }

    /**
     * ClickHouse writes a UUID as two little-endian longs, so byte {@code i} of its printed form is at {@code i ^ 7}.
     */
    static final class Uuids extends Fixed {
        private static final int BYTES = 16;

        Uuids() {
            super(BYTES);
        }

        @Override
        public void read(InputBuffer input, Column into) {
            BytesColumn values = (BytesColumn) into;
            int source = BinaryPrimitives.take(input, BYTES);
            int start = values.beginValue(BYTES);
            for (int i = 0; i < BYTES; i++) {
                values.bytes()[start + i] = input.bytes[source + (i ^ 7)];
            }
            values.endValue(start + BYTES);
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            BytesColumn values = (BytesColumn) column;
            for (int at = values.start(row); at < values.end(row); at += Long.BYTES) {
                BinaryPrimitives.write(Long.reverseBytes(LittleEndian.readLong(values.bytes(), at)), Long.BYTES, into);
            }
        }
    }
}
