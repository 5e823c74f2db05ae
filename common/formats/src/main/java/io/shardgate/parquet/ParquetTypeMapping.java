package io.shardgate.parquet;

import io.shardgate.parquet.ParquetType.Order;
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
import java.util.UUID;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.UUIDType;

/** Maps each scalar type to its {@link ParquetType}. {@link ParquetSchema} takes arrays, maps and tuples apart first. */
enum ParquetTypeMapping implements TypeVisitor<ParquetType> {
    /** For parts, with logical types that any reader understands. Parts are kept, so no existing mapping may change. */
    PART,

    /** For a query's temporary files, which store values just as columns hold them. */
    SPOOL;

    @Override
    public ParquetType visitSimple(SimpleType type) {
        return switch (type) {
            case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64 -> ParquetType.integer(type);
            case FLOAT32 -> ParquetType.of(Type.FLOAT, Order.FLOATING);
            case FLOAT64 -> ParquetType.of(Type.DOUBLE, Order.FLOATING);
            case BOOL ->
                this == PART ? ParquetType.of(Type.BOOLEAN, Order.SIGNED) : ParquetType.integer(SimpleType.UINT8);
            case DATE, DATE32 -> this == PART ? date() : ParquetType.integer(SimpleType.INT32);
            case IPV4 -> ParquetType.integer(SimpleType.UINT32);
            case IPV6 -> ParquetType.bytes(type.width());
            case UUID -> this == PART ? uuid() : ParquetType.bytes(type.width());
            case STRING -> this == PART ? ParquetType.TEXT : ParquetType.bytes(0);
            case NOTHING -> ParquetType.integer(SimpleType.UINT8);
        };
    }

    @Override
    public ParquetType visitDateTime(DateTimeType type) {
        return this == PART ? ParquetType.timestamp(0) : ParquetType.integer(SimpleType.INT64);
    }

    @Override
    public ParquetType visitDateTime64(DateTime64Type type) {
        return this == PART ? ParquetType.timestamp(type.precision()) : ParquetType.integer(SimpleType.INT64);
    }

    @Override
    public ParquetType visitDecimal(DecimalType type) {
        // DuckDB would round a decimal of more than 38 digits to a double.
        return this == SPOOL && type.width() > 2 * Long.BYTES
                ? ParquetType.opaque(type.width())
                : ParquetType.decimal(type.precision(), type.scale(), type.width());
    }

    @Override
    public ParquetType visitEnum(EnumType type) {
        return this == PART ? ParquetType.enumNames(type) : ParquetType.integer(SimpleType.INT64);
    }

    @Override
    public ParquetType visitFixedString(FixedStringType type) {
        return ParquetType.bytes(type.length());
    }

    @Override
    public ParquetType visitNullable(NullableType type) {
        return type.inner().accept(this);
    }

    @Override
    public ParquetType visitLowCardinality(LowCardinalityType type) {
        return type.withoutLowCardinality().accept(this);
    }

    @Override
    public ParquetType visitArray(ArrayType type) {
        throw new IllegalArgumentException(type + " is not a leaf");
    }

    @Override
    public ParquetType visitMap(MapType type) {
        throw new IllegalArgumentException(type + " is not a leaf");
    }

    @Override
    public ParquetType visitTuple(TupleType type) {
        throw new IllegalArgumentException(type + " is not a leaf");
    }

    @Override
    public ParquetType visitWideInteger(WideIntegerType type) {
        // Parquet has no such integers, and its decimals end at 76 digits in most readers. ClickHouse writes them so
        // too.
        return ParquetType.opaque(type.width());
    }

    @Override
    public ParquetType visitJson(JsonType type) {
        return this == PART ? ParquetType.JSON : ParquetType.opaque(0);
    }

    @Override
    public ParquetType visitAggregateFunction(AggregateFunctionType type) {
        return ParquetType.opaque(0);
    }

    private static ParquetType date() {
        return ParquetType.of(Type.INT32, Order.SIGNED).annotated(LogicalType.DATE(new DateType()), ConvertedType.DATE);
    }

    private static ParquetType uuid() {
        return ParquetType.bytes(SimpleType.UUID.width())
                .annotated(element -> element.setLogicalType(LogicalType.UUID(new UUIDType())));
    }
}
