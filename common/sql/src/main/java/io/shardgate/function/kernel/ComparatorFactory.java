package io.shardgate.function.kernel;

import static io.shardgate.type.SimpleType.UINT64;

import io.shardgate.binary.BigEndian;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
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
import java.util.Arrays;
import java.util.List;
import java.util.function.LongBinaryOperator;

/** Chooses the {@link ValueComparator} that orders a type's values as ClickHouse's comparison operators do. */
final class ComparatorFactory implements TypeVisitor<ValueComparator> {
    private static final ValueComparator SIGNED = ValueComparator.ofLongs(Long::compare);
    private static final ValueComparator UNSIGNED = ValueComparator.ofLongs(Long::compareUnsigned);
    private static final ValueComparator FLOATS = ValueComparator.ofLongs(
            (a, b) -> ValueComparator.compareDoubles(NumericValues.toDouble(a), NumericValues.toDouble(b)));

    /** Reads 64 bits of a byte array. */
    @FunctionalInterface
    private interface WordReader {
        long read(byte[] bytes, int at);
    }

    @Override
    public ValueComparator visitSimple(SimpleType type) {
        return switch (type) {
            case UINT8, UINT16, UINT32, INT8, INT16, INT32, INT64, BOOL, DATE, DATE32, IPV4, NOTHING -> SIGNED;
            case UINT64 -> UNSIGNED;
            case FLOAT32, FLOAT64 -> FLOATS;
            case STRING, IPV6 -> ComparatorFactory::compareBytes;
            // ClickHouse orders UUIDs by their second half first.
            case UUID -> ofHalves(BigEndian::readLong, Long::compareUnsigned);
        };
    }

    @Override
    public ValueComparator visitDateTime(DateTimeType type) {
        return SIGNED;
    }

    @Override
    public ValueComparator visitDateTime64(DateTime64Type type) {
        return SIGNED;
    }

    @Override
    public ValueComparator visitDecimal(DecimalType type) {
        return WideDecimals.isWide(type) ? ofHalves(LittleEndian::readLong, Long::compare) : SIGNED;
    }

    @Override
    public ValueComparator visitEnum(EnumType type) {
        return SIGNED;
    }

    @Override
    public ValueComparator visitFixedString(FixedStringType type) {
        return ComparatorFactory::compareBytes;
    }

    @Override
    public ValueComparator visitNullable(NullableType type) {
        return nullsLast(type.inner().accept(this));
    }

    @Override
    public ValueComparator visitLowCardinality(LowCardinalityType type) {
        return type.inner().accept(this);
    }

    @Override
    public ValueComparator visitArray(ArrayType type) {
        return lists(List.of(type.element().accept(this)));
    }

    @Override
    public ValueComparator visitMap(MapType type) {
        return lists(List.of(type.key().accept(this), type.value().accept(this)));
    }

    @Override
    public ValueComparator visitTuple(TupleType type) {
        throw new UnsupportedOperationException("PENDING");
    }

    @Override
    public ValueComparator visitWideInteger(WideIntegerType type) {
        throw new UnsupportedOperationException("PENDING");
    }

    @Override
    public ValueComparator visitJson(JsonType type) {
        throw new UnsupportedOperationException("PENDING");
    }

    @Override
    public ValueComparator visitAggregateFunction(AggregateFunctionType type) {
        throw new UnsupportedOperationException("PENDING");
    }

    private static int compareBytes(Column left, int i, Column right, int j) {
        BytesColumn a = (BytesColumn) left;
        BytesColumn b = (BytesColumn) right;
        return Integer.signum(Arrays.compareUnsigned(a.bytes(), a.start(i), a.end(i), b.bytes(), b.start(j), b.end(j)));
    }

    /** Compares values of 16 bytes by their second halves, and then by their first halves as unsigned numbers. */
    private static ValueComparator ofHalves(WordReader words, LongBinaryOperator secondHalves) {
        return (left, i, right, j) -> {
            BytesColumn a = (BytesColumn) left;
            BytesColumn b = (BytesColumn) right;
            int second = (int) secondHalves.applyAsLong(
                    words.read(a.bytes(), a.start(i) + Long.BYTES), words.read(b.bytes(), b.start(j) + Long.BYTES));
            return second != 0
                    ? second
                    : Long.compareUnsigned(words.read(a.bytes(), a.start(i)), words.read(b.bytes(), b.start(j)));
        };
    }

    private static ValueComparator nullsLast(ValueComparator values) {
        return (left, i, right, j) -> ColumnLoops.isNull(left, i) || ColumnLoops.isNull(right, j)
                ? Boolean.compare(ColumnLoops.isNull(left, i), ColumnLoops.isNull(right, j))
                : values.compare(ColumnLoops.valuesOf(left), i, ColumnLoops.valuesOf(right), j);
    }

    private static ValueComparator lists(List<ValueComparator> children) {
        return (left, i, right, j) -> {
            ListColumn a = (ListColumn) left;
            ListColumn b = (ListColumn) right;
            for (int x = a.start(i), y = b.start(j); x < a.end(i) && y < b.end(j); x++, y++) {
                for (int child = 0; child < children.size(); child++) {
                    int order = children.get(child).compare(a.child(child), x, b.child(child), y);
                    if (order != 0) {
                        return order;
                    }
                }
            }
            return Integer.compare(a.end(i) - a.start(i), b.end(j) - b.start(j));
        };
    }
}
