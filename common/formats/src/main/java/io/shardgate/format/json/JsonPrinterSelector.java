package io.shardgate.format.json;

import io.shardgate.column.LongColumn;
import io.shardgate.format.ValuePrinters;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.Escaper;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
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

/** Chooses how each type is printed as a JSON value, according to the settings that put numbers in quotes. */
record JsonPrinterSelector(Settings settings, Escaper escaper) implements TypeVisitor<ValuePrinter> {
    @Override
    public ValuePrinter visitSimple(SimpleType type) {
        return switch (type) {
            case UINT8, UINT16, UINT32, INT8, INT16, INT32, BOOL, NOTHING -> TextCodecs.printer(type);
            case UINT64, INT64 ->
                settings.get(FormatSettings.JSON_QUOTE_64_BIT_INTEGERS) ? quoted(type) : TextCodecs.printer(type);
            case FLOAT32, FLOAT64 -> floatPrinter(type);
            case DATE, DATE32, IPV4, IPV6, UUID, STRING -> quoted(type);
        };
    }

    @Override
    public ValuePrinter visitDateTime(DateTimeType type) {
        return quoted(type);
    }

    @Override
    public ValuePrinter visitDateTime64(DateTime64Type type) {
        return quoted(type);
    }

    @Override
    public ValuePrinter visitDecimal(DecimalType type) {
        return settings.get(FormatSettings.JSON_QUOTE_DECIMALS) ? quoted(type) : TextCodecs.printer(type);
    }

    @Override
    public ValuePrinter visitEnum(EnumType type) {
        return quoted(type);
    }

    @Override
    public ValuePrinter visitFixedString(FixedStringType type) {
        return quoted(type);
    }

    @Override
    public ValuePrinter visitNullable(NullableType type) {
        return ValuePrinters.orNull(type, type.inner().accept(this), "null");
    }

    @Override
    public ValuePrinter visitLowCardinality(LowCardinalityType type) {
        return type.withoutLowCardinality().accept(this);
    }

    @Override
    public ValuePrinter visitArray(ArrayType type) {
        return TextCodecs.arrayPrinter(type.element().accept(this));
    }

    @Override
    public ValuePrinter visitMap(MapType type) {
        return TextCodecs.mapPrinter(quoted(type.key().baseType()), type.value().accept(this));
    }

    @Override
    public ValuePrinter visitTuple(TupleType type) {
        throw new UnsupportedOperationException("PENDING");
    }

    @Override
    public ValuePrinter visitWideInteger(WideIntegerType type) {
        throw new UnsupportedOperationException("PENDING");
    }

    @Override
    public ValuePrinter visitJson(JsonType type) {
        throw new UnsupportedOperationException("PENDING");
    }

    @Override
    public ValuePrinter visitAggregateFunction(AggregateFunctionType type) {
        throw new UnsupportedOperationException("PENDING");
    }

    private ValuePrinter quoted(DataType type) {
        return ValuePrinters.inQuotes(TextCodecs.escapedPrinter(type, escaper));
    }

    /** JSON has no NaN or infinity, so they are printed as null, or as strings if the settings say so. */
    private ValuePrinter floatPrinter(SimpleType type) {
        ValuePrinter finite = TextCodecs.printer(type);
        ValuePrinter other = settings.get(FormatSettings.JSON_QUOTE_DENORMALS)
                ? quoted(type)
                : (column, row, into) -> into.append("null");
        return (column, row, into) ->
                (Double.isFinite(((LongColumn) column).getDouble(row)) ? finite : other).print(column, row, into);
    }
}
