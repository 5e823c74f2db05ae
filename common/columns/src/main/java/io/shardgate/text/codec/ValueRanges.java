package io.shardgate.text.codec;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.TypeVisitor;
import io.shardgate.type.WideIntegerType;
import java.time.LocalDate;
import java.time.temporal.ValueRange;

/** The ranges of the types that allow fewer values than their binary form could hold. */
public final class ValueRanges {
    private static final ValueRange DATE = ValueRange.of(0, 0xFFFF);
    private static final ValueRange DATE32 = ValueRange.of(
            LocalDate.of(1900, 1, 1).toEpochDay(), LocalDate.of(2299, 12, 31).toEpochDay());
    private static final ValueRange DATE_TIME = ValueRange.of(0, 0xFFFF_FFFFL);
    private static final ValueRange BOOL = ValueRange.of(0, 1);
    private static final ValueRange ANY = ValueRange.of(Long.MIN_VALUE, Long.MAX_VALUE);
    static final int SECONDS_PER_DAY = 86_400;

    private ValueRanges() {}

    /** The range of a Bool, a date, a time or a Decimal of up to 18 digits. For other types it is that of a long. */
    public static ValueRange of(DataType type) {
        return type.accept(new RangeOfType());
    }

    /** The type's range as text for an error message, such as "1970-01-01 to 2149-06-06". */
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

    private static final class RangeOfType implements TypeVisitor<ValueRange> {
        @Override
        public ValueRange visitSimple(SimpleType type) {
            return switch (type) {
                case DATE -> DATE;
                case DATE32 -> DATE32;
                case BOOL -> BOOL;
                case UINT8,
                        UINT16,
                        UINT32,
                        UINT64,
                        INT8,
                        INT16,
                        INT32,
                        INT64,
                        FLOAT32,
                        FLOAT64,
                        IPV4,
                        IPV6,
                        UUID,
                        STRING,
                        NOTHING -> ANY;
            };
        }

        @Override
        public ValueRange visitDateTime(DateTimeType type) {
            return DATE_TIME;
        }

        @Override
        public ValueRange visitDateTime64(DateTime64Type type) {
            long ticksPerDay = type.ticksPerSecond() * SECONDS_PER_DAY;
            long last = type.precision() == 9 ? Long.MAX_VALUE : (DATE32.getMaximum() + 1) * ticksPerDay - 1;
            return ValueRange.of(DATE32.getMinimum() * ticksPerDay, last);
        }

        @Override
        public ValueRange visitDecimal(DecimalType type) {
            if (type.width() > Long.BYTES) {
                return ANY;
            }
            long largest = powerOfTen(type.precision()) - 1;
            return ValueRange.of(-largest, largest);
        }

        @Override
        public ValueRange visitEnum(EnumType type) {
            return ANY;
        }

        @Override
        public ValueRange visitFixedString(FixedStringType type) {
            return ANY;
        }

        @Override
        public ValueRange visitNullable(NullableType type) {
            return ANY;
        }

        @Override
        public ValueRange visitLowCardinality(LowCardinalityType type) {
            return ANY;
        }

        @Override
        public ValueRange visitArray(ArrayType type) {
            return ANY;
        }

        @Override
        public ValueRange visitMap(MapType type) {
            return ANY;
        }

        @Override
        public ValueRange visitTuple(TupleType type) {
            return ANY;
        }

        @Override
        public ValueRange visitWideInteger(WideIntegerType type) {
            return ANY;
        }

        @Override
        public ValueRange visitJson(JsonType type) {
            return ANY;
        }

        @Override
        public ValueRange visitAggregateFunction(AggregateFunctionType type) {
            return ANY;
        }
    }
}
