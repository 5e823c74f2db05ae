package io.shardgate.format.rowbinary;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.InputBuffer;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.Utf8;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.temporal.ValueRange;
import java.util.Arrays;

/** The RowBinary and Native codecs of the scalar types. {@link BinaryCodecSelector} chooses among them. */
final class ScalarCodecs {
    static final int WIDE = 16;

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
        private final long boundHigh;
        private final long boundLow;

        WideDecimals(DecimalType type) {
            super(WIDE);
            this.type = type;
            BigInteger bound = BigInteger.TEN.pow(type.precision());
            boundHigh = bound.shiftRight(Long.SIZE).longValue();
            boundLow = bound.longValue();
        }

        @Override
        public void read(InputBuffer input, Column into) {
            int start = BinaryPrimitives.take(input, WIDE);
            long low = InputBuffer.readLong(input.bytes, start);
            long high = InputBuffer.readLong(input.bytes, start + Long.BYTES);
            long magnitudeHigh = high >= 0 ? high : low == 0 ? -high : ~high;
            int comparison = magnitudeHigh == boundHigh
                    ? Long.compareUnsigned(high >= 0 ? low : -low, boundLow)
                    : Long.compareUnsigned(magnitudeHigh, boundHigh);
            if (comparison >= 0) {
                BigInteger value = new BigInteger(
                        ByteBuffer.allocate(WIDE).putLong(high).putLong(low).array());
                throw invalidNumber(
                        ErrorCode.INCORRECT_DATA, value, type, "it has more than " + type.precision() + " digits");
            }
            ((BytesColumn) into).append(input.bytes, start, start + WIDE);
        }
    }

    /**
     * ClickHouse writes a UUID as two little-endian longs, so byte {@code i} of its printed form is at {@code i ^ 7}.
     */
    static final class Uuids extends Fixed {
        Uuids() {
            super(WIDE);
        }

        @Override
        public void read(InputBuffer input, Column into) {
            BytesColumn values = (BytesColumn) into;
            int source = BinaryPrimitives.take(input, WIDE);
            int start = values.beginValue(WIDE);
            for (int i = 0; i < WIDE; i++) {
                values.bytes()[start + i] = input.bytes[source + (i ^ 7)];
            }
            values.endValue(start + WIDE);
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            BytesColumn values = (BytesColumn) column;
            for (int i = 0; i < WIDE; i++) {
                into.append(values.bytes()[values.start(row) + (i ^ 7)]);
            }
        }
    }

    record Strings(ValueParser utf8) implements BinaryValueCodec {
        @Override
        public void read(InputBuffer input, Column into) {
            int length = BinaryPrimitives.readLength(input);
            int start = BinaryPrimitives.take(input, length);
            utf8.parse(input.bytes, start, start + length, into);
        }

        @Override
        public void skip(InputBuffer input) {
            BinaryPrimitives.take(input, BinaryPrimitives.readLength(input));
        }

        @Override
        public int end(byte[] buffer, int start) {
            if (buffer[start] >= 0) {
                return start + 1 + buffer[start];
            }
            return buffer[start + 1] < 0 ? UNKNOWN_END : start + 2 + (buffer[start + 1] << 7 | (buffer[start] & 0x7F));
        }

        @Override
        public void readEach(InputBuffer input, int[] starts, int count, Column into) {
            BytesColumn strings = (BytesColumn) into;
            int first = strings.size();
            byte[] buffer = input.bytes;
            for (int i = 0; i < count; i++) {
                int start = starts[i];
                strings.append(buffer, start + (buffer[start] < 0 ? 2 : 1), end(buffer, start));
            }
            if (!Utf8.areValid(strings, first)) {
                strings.truncate(first);
                BinaryValueCodec.super.readEach(input, starts, count, into);
            }
        }

        @Override
        public void print(Column column, int row, TextBuffer into) {
            BytesColumn strings = (BytesColumn) column;
            BinaryPrimitives.writeVarUInt(strings.length(row), into);
            into.append(strings.bytes(), strings.start(row), strings.end(row));
        }
    }
}
