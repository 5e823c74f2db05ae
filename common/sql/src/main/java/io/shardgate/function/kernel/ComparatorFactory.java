package io.shardgate.function.kernel;

import static io.shardgate.type.SimpleType.UINT64;

import io.shardgate.binary.BigEndian;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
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

/** Chooses the {@link ValueComparator} that orders a type's values as ClickHouse's comparison operators do. */
final class ComparatorFactory implements TypeVisitor<ValueComparator> {
    private static final ValueComparator SIGNED = ValueComparator.ofLongs(Long::compare);
    private static final ValueComparator UNSIGNED = ValueComparator.ofLongs(Long::compareUnsigned);
    private static final ValueComparator FLOATS = ValueComparator.ofLongs(
            (a, b) -> ValueComparator.compareDoubles(NumericValues.toDouble(a), NumericValues.toDouble(b)));

    @Override
    public ValueComparator visitSimple(SimpleType type) {
        return switch (type) {
            case UINT8, UINT16, UINT32, INT8, INT16, INT32, INT64, BOOL, DATE, DATE32, IPV4, NOTHING -> SIGNED;
            case UINT64 -> UNSIGNED;
            case FLOAT32, FLOAT64 -> FLOATS;
            case STRING, IPV6 -> ComparatorFactory::compareBytes;
            // ClickHouse orders UUIDs by their second half first.
            case UUID -> ComparatorFactory::compareUuids;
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
        return TypeTraits.isWide(type) ? ofWords(type.width(), true) : SIGNED;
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
        List<ValueComparator> elements =
                type.elements().stream().map(element -> element.accept(this)).toList();
        return (left, i, right, j) ->
                compareChildren(elements, ((TupleColumn) left).children(), i, ((TupleColumn) right).children(), j);
    }

    @Override
    public ValueComparator visitWideInteger(WideIntegerType type) {
        return ofWords(type.width(), type.isSigned());
    }

    @Override
    public ValueComparator visitJson(JsonType type) {
        // Equal objects have the same text, since their keys are stored in order.
        return ComparatorFactory::compareBytes;
    }

    @Override
    public ValueComparator visitAggregateFunction(AggregateFunctionType type) {
        throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(
                "Values of " + type + " cannot be compared. Compare the results of finalizeAggregation");
    }

    private static int compareBytes(Column left, int i, Column right, int j) {
        BytesColumn a = (BytesColumn) left;
        BytesColumn b = (BytesColumn) right;
        return Integer.signum(Arrays.compareUnsigned(a.bytes(), a.start(i), a.end(i), b.bytes(), b.start(j), b.end(j)));
    }

    private static int compareUuids(Column left, int i, Column right, int j) {
        BytesColumn a = (BytesColumn) left;
        BytesColumn b = (BytesColumn) right;
        int second = Long.compareUnsigned(
                BigEndian.readLong(a.bytes(), a.start(i) + Long.BYTES),
                BigEndian.readLong(b.bytes(), b.start(j) + Long.BYTES));
        return second != 0 ? second : compareBytes(left, i, right, j);
    }

    /** Compares little-endian numbers from their highest word down. */
    private static ValueComparator ofWords(int width, boolean signed) {
        return (left, i, right, j) -> {
            BytesColumn a = (BytesColumn) left;
            BytesColumn b = (BytesColumn) right;
            for (int at = width - Long.BYTES; at >= 0; at -= Long.BYTES) {
                long x = LittleEndian.readLong(a.bytes(), a.start(i) + at);
                long y = LittleEndian.readLong(b.bytes(), b.start(j) + at);
                if (x != y) {
                    return signed && at == width - Long.BYTES ? Long.compare(x, y) : Long.compareUnsigned(x, y);
                }
            }
            return 0;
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
                int order = compareChildren(children, a.children(), x, b.children(), y);
                if (order != 0) {
                    return order;
                }
            }
            return Integer.compare(a.end(i) - a.start(i), b.end(j) - b.start(j));
        };
    }

    private static int compareChildren(
            List<ValueComparator> comparators, List<Column> left, int i, List<Column> right, int j) {
        for (int child = 0; child < comparators.size(); child++) {
            int order = comparators.get(child).compare(left.get(child), i, right.get(child), j);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
