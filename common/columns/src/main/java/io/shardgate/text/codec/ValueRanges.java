package io.shardgate.text.codec;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.SimpleType;
import java.time.LocalDate;
import java.time.temporal.ValueRange;

/** The values that a type allows, where they are fewer than its column could hold. */
public final class ValueRanges {
    private static final ValueRange DATE = ValueRange.of(0, 0xFFFF);
    private static final ValueRange DATE32 = ValueRange.of(
            LocalDate.of(1900, 1, 1).toEpochDay(), LocalDate.of(2299, 12, 31).toEpochDay());
    private static final ValueRange DATE_TIME = ValueRange.of(0, 0xFFFF_FFFFL);
    private static final ValueRange BOOL = ValueRange.of(0, 1);
    private static final ValueRange ANY = ValueRange.of(Long.MIN_VALUE, Long.MAX_VALUE);
    static final int SECONDS_PER_DAY = 86_400;

    private ValueRanges() {}

    /** The range of a Bool, a date, a time or a Decimal of up to 18 digits; for other types, any long. */
    public static ValueRange of(DataType type) {
        if (type instanceof DateTime64Type time) {
            long ticksPerDay = time.ticksPerSecond() * SECONDS_PER_DAY;
            long last = time.precision() == 9 ? Long.MAX_VALUE : (DATE32.getMaximum() + 1) * ticksPerDay - 1;
            return ValueRange.of(DATE32.getMinimum() * ticksPerDay, last);
        } else if (type instanceof DecimalType decimal && decimal.width() <= Long.BYTES) {
            long largest = powerOfTen(decimal.precision()) - 1;
            return ValueRange.of(-largest, largest);
        } else if (type instanceof SimpleType simple) {
            return switch (simple) {
                case DATE -> DATE;
                case DATE32 -> DATE32;
                case BOOL -> BOOL;
                default -> ANY;
            };
        }
        return type instanceof DateTimeType ? DATE_TIME : ANY;
    }

    /** The range in the type's own notation. */
    public static String describe(DataType type) {
        ValueRange range = of(type);
        Column ends = new LongColumn(new long[] {range.getMinimum(), range.getMaximum()});
        ValuePrinter printer = TextCodecs.printer(type);
        TextBuffer text = new TextBuffer();
        printer.print(ends, 0, text);
        printer.print(ends, 1, text.append(" to "));
        return text.toString();
    }

    static long powerOfTen(int exponent) {
        long power = 1;
        for (int i = 0; i < exponent; i++) {
            power *= 10;
        }
        return power;
    }
}
