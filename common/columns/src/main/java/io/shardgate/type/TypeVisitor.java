package io.shardgate.type;

/**
 * Code that must handle every type implements this, so that a new type does not compile until that code knows it. No
 * method has a default, and {@link #visitSimple} should be a switch expression without one.
 *
 * <p>A visitor picks the code for a column once. It is never called for each row.
 */
public interface TypeVisitor<R> {
    R visitSimple(SimpleType type);

    R visitDateTime(DateTimeType type);

    R visitDateTime64(DateTime64Type type);

    R visitDecimal(DecimalType type);

    R visitEnum(EnumType type);

    R visitFixedString(FixedStringType type);

    R visitNullable(NullableType type);

    R visitLowCardinality(LowCardinalityType type);

    R visitArray(ArrayType type);

    R visitMap(MapType type);

    R visitTuple(TupleType type);

    R visitWideInteger(WideIntegerType type);

    R visitJson(JsonType type);

    R visitAggregateFunction(AggregateFunctionType type);
}
