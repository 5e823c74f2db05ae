package io.shardgate.format.parquet;

import io.shardgate.column.Column;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.parquet.file.ReadBudget;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.cast.StringCast;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.text.jsonoutput.JsonPrinterSelector;
import io.shardgate.type.DataType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Converts a file's values to the types of the table. That is an insert's cast, except where it goes through text: a
 * cast would parse without the request's settings and limits.
 */
record Conversions(ReaderInput source, ReadBudget budget) {
    /** By default a NaN or an infinity is printed as null, and a JSON value drops such a key. */
    private static final Settings KEEPING_DENORMALS =
            StatementSettings.DEFAULTS.with(Map.of(FormatSettings.JSON_QUOTE_DENORMALS.name(), "1"));

    /** Neither type is Nullable. Throws if no value can be converted. */
    UnaryOperator<Column> between(DataType from, DataType to) {
        boolean isObject = from instanceof MapType || (from instanceof TupleType tuple && tuple.isNamed());
        if (from == SimpleType.STRING && to != SimpleType.STRING) {
            return parsing(UnaryOperator.identity(), to);
        } else if (from instanceof FixedStringType && (TextCodecs.isComposite(to) || to instanceof JsonType)) {
            return parsing(between(from, SimpleType.STRING), to);
        } else if (isObject && to instanceof JsonType) {
            return parsing(StringCast.print(JsonPrinterSelector.compact(from, KEEPING_DENORMALS)), to);
        }
        return CastMode.INSERT.converter(from, to);
    }

    private UnaryOperator<Column> parsing(UnaryOperator<Column> print, DataType to) {
        ValueParser parser = source.parser(to);
        // A short text can stand for a huge array, so each value is charged before the next is parsed.
        ValueParser charged = (text, start, end, into) -> {
            long before = into.byteSize();
            parser.parse(text, start, end, into);
            budget.addToBatch(into.byteSize() - before);
        };
        ValueParser chosen = TextCodecs.isComposite(to) ? charged : parser;
        return values -> StringCast.parse(print.apply(values), chosen, to);
    }
}
