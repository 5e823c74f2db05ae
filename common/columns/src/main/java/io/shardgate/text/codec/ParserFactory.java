package io.shardgate.text.codec;

import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.ValueParser;
import io.shardgate.text.json.JsonObjectParser;
import io.shardgate.text.json.ScalarCodec;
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
import java.time.ZoneId;

/**
 * Chooses the parser for each type.
 *
 * @param maxNesting how many levels deep a value of the type JSON may be
 * @param isNumber whether JSON or SQL has marked the value as a number, which some types read differently from text
 */
record ParserFactory(Settings settings, int maxNesting, boolean isNumber) implements TypeVisitor<ValueParser> {
    @Override
    public ValueParser visitSimple(SimpleType type) {
        return switch (type) {
            case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64 ->
                new IntegerTextCodec(type, integerNotation());
            case FLOAT32, FLOAT64 -> new FloatTextCodec(type);
            case BOOL -> BoolTextCodec::parse;
            case DATE, DATE32 ->
                isNumber ? new DateTextCodec(type, settings)::parseDays : new DateTextCodec(type, settings);
            case IPV4 -> IpAddressTextCodec::parseV4;
            case IPV6 -> IpAddressTextCodec::parseV6;
            case UUID -> UuidTextCodec::parse;
            case STRING ->
                settings.get(FormatSettings.ALLOW_INVALID_UTF8)
                        ? StringTextCodec::parseAnyBytes
                        : StringTextCodec::parseUtf8;
            case NOTHING ->
                (text, from, to, into) -> {
                    throw ParseErrors.invalidValue(
                            ErrorCode.CANNOT_PARSE_TEXT, type, text, from, to, "it has no values");
                };
        };
    }

    @Override
    public ValueParser visitDateTime(DateTimeType type) {
        return dateTime(type, 0, type.zone());
    }

    @Override
    public ValueParser visitDateTime64(DateTime64Type type) {
        return dateTime(type, type.precision(), type.zone());
    }

    @Override
    public ValueParser visitDecimal(DecimalType type) {
        return new DecimalTextCodec(type, /* truncates= */ true);
    }

    @Override
    public ValueParser visitEnum(EnumType type) {
        return isNumber ? new EnumTextCodec(type)::parseNumber : new EnumTextCodec(type);
    }

    @Override
    public ValueParser visitFixedString(FixedStringType type) {
        return (text, from, to, into) -> StringTextCodec.parseFixed(type, text, from, to, into);
    }

    @Override
    public ValueParser visitNullable(NullableType type) {
        ValueParser inner = type.inner().accept(this);
        return (text, from, to, into) -> inner.parse(text, from, to, ((NullableColumn) into).values());
    }

    @Override
    public ValueParser visitLowCardinality(LowCardinalityType type) {
        return type.inner().accept(this);
    }

    @Override
    public ValueParser visitArray(ArrayType type) {
        return new LiteralValueParser(type, settings, maxNesting);
    }

    @Override
    public ValueParser visitMap(MapType type) {
        return new LiteralValueParser(type, settings, maxNesting);
    }

    @Override
    public ValueParser visitTuple(TupleType type) {
        return new LiteralValueParser(type, settings, maxNesting);
    }

    @Override
    public ValueParser visitWideInteger(WideIntegerType type) {
        return new WideIntegerTextCodec(type, integerNotation());
    }

    @Override
    public ValueParser visitJson(JsonType type) {
        return new JsonObjectParser(
                type,
                settings,
                maxNesting,
                typed -> new ScalarCodec(
                        TextCodecs.parser(typed, settings),
                        TextCodecs.numberParser(typed, settings),
                        TextCodecs.printer(typed),
                        TextCodecs.isNumber(typed)));
    }

    @Override
    public ValueParser visitAggregateFunction(AggregateFunctionType type) {
        return (text, from, to, into) -> {
            throw ParseErrors.stateAsInput(type).withDetail("value", ParseErrors.excerpt(text, from, to));
        };
    }

    private IntegerNotation integerNotation() {
        return isNumber ? IntegerNotation.NUMBER : IntegerNotation.TEXT;
    }

    private ValueParser dateTime(DataType type, int precision, ZoneId zone) {
        DateTimeParser parser = new DateTimeParser(type, precision, zone, settings);
        return isNumber ? parser::parseEpoch : parser;
    }
}
