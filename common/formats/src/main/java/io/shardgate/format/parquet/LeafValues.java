package io.shardgate.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.parquet.file.FileErrors;
import io.shardgate.function.kernel.DecimalRange;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.WideNumber;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DecimalType;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ValueRange;
import java.util.Arrays;
import java.util.function.LongFunction;

/** Turns Parquet's physical values into those of our types. Parquet's ranges are wider, so each value is checked. */
final class LeafValues {
    private static final int JULIAN_DAY_OF_1970 = 2_440_588;
    private static final long SECONDS_PER_DAY = 86_400;
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final int MAX_DECIMAL_BYTES = 32;

    private LeafValues() {}

    static Column unsignedInts(Column column) {
        long[] values = new long[column.size()];
        Arrays.setAll(values, row -> ((LongColumn) column).get(row) & 0xFFFF_FFFFL);
        return new LongColumn(values);
    }

    static Column halfFloats(Column column) {
        BytesColumn halves = (BytesColumn) column;
        LongColumn floats = new LongColumn();
        for (int row = 0; row < halves.size(); row++) {
            int bits =
                    (halves.bytes()[halves.start(row)] & 0xFF) | (halves.bytes()[halves.start(row) + 1] << Byte.SIZE);
            int exponent = (bits >> 10) & 0x1F;
            int fraction = bits & 0x3FF;
            double magnitude = switch (exponent) {
                case 0 -> Math.scalb((double) fraction, -24);
                case 0x1F -> fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
                default -> Math.scalb((double) (0x400 | fraction), exponent - 25);
            };
            floats.appendDouble(bits < 0 ? -magnitude : magnitude);
        }
        return floats;
    }

    static Column dates(Column column) {
        return inRange(
                column, SimpleType.DATE32, day -> LocalDate.ofEpochDay(day).toString());
    }

    static Column times(Column column, DateTime64Type type) {
        long ticks = type.ticksPerSecond();
        return inRange(
                column,
                type,
                time -> Instant.ofEpochSecond(
                                Math.floorDiv(time, ticks), Math.floorMod(time, ticks) * (NANOS_PER_SECOND / ticks))
                        .toString());
    }

    /** Spark, Hive and Impala write a time as the nanoseconds of its day, and then the Julian day. */
    static Column int96Times(Column column, DateTime64Type type) {
        BytesColumn stored = (BytesColumn) column;
        long ticks = type.ticksPerSecond();
        long[] times = new long[stored.size()];
        for (int row = 0; row < times.length; row++) {
            long nanos = LittleEndian.readLong(stored.bytes(), stored.start(row));
            long day = (long) LittleEndian.readInt(stored.bytes(), stored.start(row) + Long.BYTES) - JULIAN_DAY_OF_1970;
            try {
                times[row] = Math.addExact(
                        Math.multiplyExact(day * SECONDS_PER_DAY, ticks),
                        Math.floorDiv(nanos, NANOS_PER_SECOND / ticks));
            } catch (ArithmeticException overflow) {
                throw outOfRange(
                        row, Instant.ofEpochSecond(day * SECONDS_PER_DAY, nanos).toString(), type);
            }
        }
        return times(new LongColumn(times), type);
    }

    /** A decimal's digits are an integer, or big-endian bytes of any length. */
    static Column decimals(Column column, DecimalType type) {
        Column decimals = type.newColumn();
        DecimalRange range = new DecimalRange(type);
        WideNumber number = new WideNumber();
        BytesColumn widened = new BytesColumn(MAX_DECIMAL_BYTES);
        widened.appendZero();
        for (int row = 0; row < column.size(); row++) {
            try {
                if (column instanceof BytesColumn stored) {
                    widen(stored, row, widened.bytes());
                    number.set(widened, 0, true);
                } else {
                    number.set(((LongColumn) column).get(row));
                }
                range.require(number).appendTo(decimals);
            } catch (ArithmeticException tooLong) {
                throw RowErrors.inRow(row, FileErrors.damaged("a value does not fit its own type, " + type));
            }
        }
        return decimals;
    }

    /** Writes a big-endian number as a little-endian one of the greatest width. */
    private static void widen(BytesColumn stored, int row, byte[] into) {
        int length = stored.length(row);
        NumericValues.requireFits(length > 0);
        byte sign = (byte) (stored.bytes()[stored.start(row)] >> 7);
        for (int i = 0; i < Math.max(length, MAX_DECIMAL_BYTES); i++) {
            byte next = i < length ? stored.bytes()[stored.end(row) - 1 - i] : sign;
            if (i < MAX_DECIMAL_BYTES) {
                into[i] = next;
            } else {
                NumericValues.requireFits(next == sign && into[MAX_DECIMAL_BYTES - 1] >> 7 == sign);
            }
        }
    }

    private static Column inRange(Column column, DataType type, LongFunction<String> text) {
        ValueRange range = ValueRanges.of(type);
        LongColumn values = (LongColumn) column;
        for (int row = 0; row < values.size(); row++) {
            if (!range.isValidValue(values.get(row))) {
                throw outOfRange(row, text.apply(values.get(row)), type);
            }
        }
        return values;
    }

    private static ShardgateException outOfRange(int row, String value, DataType type) {
        byte[] text = value.getBytes(UTF_8);
        return RowErrors.inRow(row, ParseErrors.outOfRange(type, text, 0, text.length, ValueRanges.describe(type)));
    }
}
