package io.shardgate.type;

import io.shardgate.column.Column;
import java.util.List;
import java.util.stream.Stream;

/** A column's type. {@code toString()} gives ClickHouse's name for it. */
public sealed interface DataType
        permits SimpleType,
                DateTimeType,
                DateTime64Type,
                DecimalType,
                EnumType,
                FixedStringType,
                NullableType,
                LowCardinalityType,
                ArrayType,
                MapType,
                TupleType,
                WideIntegerType,
                JsonType,
                AggregateFunctionType {

    /** Calls the method of the visitor that is for this type. */
    <R> R accept(TypeVisitor<R> visitor);

    /** Creates an empty column for this type's values. */
    Column newColumn();

    /** Appends the value that an omitted field has when its column has no DEFAULT. */
    default void appendDefault(Column column) {
        column.appendZero();
    }

    /** This type without LowCardinality, which changes no value. */
    default DataType withoutLowCardinality() {
        return this;
    }

    /** This type without LowCardinality and Nullable. */
    default DataType baseType() {
        return this;
    }

    default boolean isNullable() {
        return withoutLowCardinality() instanceof NullableType;
    }

    /** The types of an array's elements, a map's keys and values, or a tuple's elements: one for each child column. */
    default List<DataType> children() {
        return List.of();
    }

    /** The types at the bottom of any arrays, maps and tuples, without LowCardinality and Nullable. */
    default Stream<DataType> leaves() {
        return children().isEmpty()
                ? Stream.of(baseType())
                : children().stream().flatMap(DataType::leaves);
    }

    /** Whether {@code Nullable} may wrap this type. */
    default boolean canBeNullable() {
        return true;
    }

    /** Whether this is an integer of at most 64 bits, whose values are in a {@code LongColumn}. */
    default boolean isInteger() {
        return false;
    }
}
