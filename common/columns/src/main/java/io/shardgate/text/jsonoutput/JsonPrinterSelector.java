package io.shardgate.text.jsonoutput;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.Escaper;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.text.codec.ValuePrinters;
import io.shardgate.text.json.JsonEscapes;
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
import java.util.List;

/** Chooses how each type is printed as a JSON value, according to the output settings. */
public record JsonPrinterSelector(Settings settings, Escaper escaper, JsonLayout layout)
        implements TypeVisitor<ValuePrinter> {
    /** Returns the printer that writes a value on one line, with the default settings. */
    public static ValuePrinter compact(DataType type) {
        return compact(type, StatementSettings.DEFAULTS);
    }

    public static ValuePrinter compact(DataType type, Settings settings) {
        return type.accept(
                new JsonPrinterSelector(settings, JsonEscapes.escaper(/* escapesSlashes= */ true), JsonLayout.COMPACT));
    }

    @Override
    public ValuePrinter visitSimple(SimpleType type) {
        return switch (type) {
            case UINT8, UINT16, UINT32, INT8, INT16, INT32, BOOL, NOTHING -> TextCodecs.printer(type);
            case UINT64, INT64 -> longInteger(type);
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
        // As in ClickHouse, an array of plain values stays on one line.
        DataType element = type.element().baseType();
        JsonPrinterSelector selector =
                TextCodecs.isComposite(element) || element instanceof JsonType ? this : with(JsonLayout.COMPACT);
        return selector.list('[', TextCodecs.elementPrinter(selector.inner(type.element())), ']');
    }

    @Override
    public ValuePrinter visitMap(MapType type) {
        return list(
                '{', TextCodecs.entryPrinter(quoted(type.key().baseType()), layout.colon(), inner(type.value())), '}');
    }

    @Override
    public ValuePrinter visitTuple(TupleType type) {
        List<ValuePrinter> elements = type.elements().stream().map(this::inner).toList();
        return type.isNamed() && settings.get(FormatSettings.JSON_WRITE_TUPLES_AS_OBJECTS)
                ? object(type.names(), elements)
                : TextCodecs.tuplePrinter(layout.open('['), elements, layout.separator(), layout.close(']'));
    }

    @Override
    public ValuePrinter visitWideInteger(WideIntegerType type) {
        return longInteger(type);
    }

    @Override
    public ValuePrinter visitJson(JsonType type) {
        return new StoredJsonPrinter(
                layout,
                settings.get(FormatSettings.JSON_ESCAPE_SLASHES),
                settings.get(FormatSettings.JSON_QUOTE_64_BIT_INTEGERS));
    }

    @Override
    public ValuePrinter visitAggregateFunction(AggregateFunctionType type) {
        return quoted(type);
    }

    /** Returns the text as a JSON string. */
    public String string(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        TextBuffer quoted = new TextBuffer().append('"');
        escaper.escape(bytes, 0, bytes.length, quoted);
        return quoted.append('"').toString();
    }

    private JsonPrinterSelector with(JsonLayout other) {
        return new JsonPrinterSelector(settings, escaper, other);
    }

    private ValuePrinter inner(DataType type) {
        return type.accept(with(layout.inner()));
    }

    private ValuePrinter list(char open, ValuePrinter item, char close) {
        ValuePrinter filled = TextCodecs.listPrinter(layout.open(open), item, layout.separator(), layout.close(close));
        return (column, row, into) -> {
            if (((ListColumn) column).start(row) == ((ListColumn) column).end(row)) {
                into.append(open).append(close);
            } else {
                filled.print(column, row, into);
            }
        };
    }

    private ValuePrinter object(List<String> names, List<ValuePrinter> values) {
        boolean skipsNulls = settings.get(FormatSettings.JSON_SKIP_NULLS_IN_TUPLES);
        byte[] open = layout.open('{').getBytes(UTF_8);
        byte[] separator = layout.separator().getBytes(UTF_8);
        byte[] close = layout.close('}').getBytes(UTF_8);
        byte[][] keys = names.stream()
                .map(name -> (string(name) + layout.colon()).getBytes(UTF_8))
                .toArray(byte[][]::new);
        return (column, row, into) -> {
            int body = into.append(open).end();
            for (int i = 0; i < keys.length; i++) {
                Column element = ((TupleColumn) column).child(i);
                if (!(skipsNulls && element instanceof NullableColumn nullable && nullable.isNull(row))) {
                    values.get(i)
                            .print(element, row, (into.end() > body ? into.append(separator) : into).append(keys[i]));
                }
            }
            into.append(close);
        };
    }

    private ValuePrinter longInteger(DataType type) {
        return settings.get(FormatSettings.JSON_QUOTE_64_BIT_INTEGERS) ? quoted(type) : TextCodecs.printer(type);
    }

    private ValuePrinter quoted(DataType type) {
        return ValuePrinters.inQuotes(TextCodecs.escapedPrinter(type, settings, escaper));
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
