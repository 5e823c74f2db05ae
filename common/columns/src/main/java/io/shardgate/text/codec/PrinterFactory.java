package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.LongColumn;
import io.shardgate.text.BackslashEscapes;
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

/**
 * Chooses the printer for each type.
 *
 * @param isLiteral whether a value is printed as an SQL literal, as it always is inside an array, a map or a tuple, or
 *     else as by ClickHouse's {@code toString}
 */
record PrinterFactory(boolean isLiteral, DateTimePrinter.Style times) implements TypeVisitor<ValuePrinter> {
    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    @Override
    public ValuePrinter visitSimple(SimpleType type) {
        ValuePrinter printer = switch (type) {
            case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64 ->
                new IntegerTextCodec(type, IntegerNotation.TEXT);
            case FLOAT32, FLOAT64 -> new FloatTextCodec(type);
            case BOOL -> BoolTextCodec::print;
            case DATE, DATE32 -> (column, row, into) -> DateTextCodec.print(((LongColumn) column).get(row), into);
            case IPV4 -> (column, row, into) -> IpAddressTextCodec.printV4(((LongColumn) column).get(row), into);
            case IPV6 -> IpAddressTextCodec::printV6;
            case UUID -> UuidTextCodec::print;
            case STRING -> StringTextCodec::print;
            case NOTHING -> (column, row, into) -> into.append(NULL);
        };
        return scalar(type, printer);
    }

    @Override
    public ValuePrinter visitDateTime(DateTimeType type) {
        return scalar(type, new DateTimePrinter(0, type.zone(), times));
    }

    @Override
    public ValuePrinter visitDateTime64(DateTime64Type type) {
        return scalar(type, new DateTimePrinter(type.precision(), type.zone(), times));
    }

    @Override
    public ValuePrinter visitDecimal(DecimalType type) {
        return scalar(type, new DecimalTextCodec(type, /* truncates= */ true));
    }

    @Override
    public ValuePrinter visitEnum(EnumType type) {
        return scalar(type, new EnumTextCodec(type));
    }

    @Override
    public ValuePrinter visitFixedString(FixedStringType type) {
        return scalar(type, StringTextCodec::print);
    }

    @Override
    public ValuePrinter visitNullable(NullableType type) {
        return TextCodecs.orNull(type.inner().accept(this), NULL);
    }

    @Override
    public ValuePrinter visitLowCardinality(LowCardinalityType type) {
        return type.inner().accept(this);
    }

    @Override
    public ValuePrinter visitArray(ArrayType type) {
        return TextCodecs.listPrinter(
                "[", TextCodecs.elementPrinter(type.element().accept(literals())), ",", "]");
    }

    @Override
    public ValuePrinter visitMap(MapType type) {
        ValuePrinter entry = TextCodecs.entryPrinter(
                type.key().accept(literals()), ":", type.value().accept(literals()));
        return TextCodecs.listPrinter("{", entry, ",", "}");
    }

    @Override
    public ValuePrinter visitTuple(TupleType type) {
        return TextCodecs.tuplePrinter(
                "(",
                type.elements().stream()
                        .map(element -> element.accept(literals()))
                        .toList(),
                ",",
                ")");
    }

    @Override
    public ValuePrinter visitWideInteger(WideIntegerType type) {
        return scalar(type, new WideIntegerTextCodec(type, IntegerNotation.TEXT));
    }

    @Override
    public ValuePrinter visitJson(JsonType type) {
        return scalar(type, StringTextCodec::print);
    }

    @Override
    public ValuePrinter visitAggregateFunction(AggregateFunctionType type) {
        return scalar(type, StringTextCodec::print);
    }

    private PrinterFactory literals() {
        return new PrinterFactory(/* isLiteral= */ true, times);
    }

    private ValuePrinter scalar(DataType type, ValuePrinter plain) {
        Quoting quoting = Quoting.of(type);
        if (!isLiteral || quoting == Quoting.NONE) {
            return plain;
        }
        ValuePrinter escaped = quoting.escape(plain, BackslashEscapes::escape);
        return (column, row, into) -> {
            escaped.print(column, row, into.append('\''));
            into.append('\'');
        };
    }
}
