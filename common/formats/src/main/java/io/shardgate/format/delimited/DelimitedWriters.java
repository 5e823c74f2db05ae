package io.shardgate.format.delimited;

import io.shardgate.format.BlockWriter;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.RowByRowWriter;
import io.shardgate.format.RowByRowWriter.Punctuation;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.BackslashEscapes;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.text.codec.ValuePrinters;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.stream.Stream;

/** Creates the writers of the CSV, TabSeparated and TSKV output formats. */
public final class DelimitedWriters {
    private static final Punctuation TABS = new Punctuation("", "\t", "\n");

    private DelimitedWriters() {}

    public static BlockWriter tsv(FormatOutput output, HeaderKind header) {
        return new RowByRowWriter(output, type -> tsvPrinter(type, output.settings()), TABS).withHeader(header);
    }

    public static BlockWriter raw(FormatOutput output) {
        return new RowByRowWriter(
                output,
                type -> ValuePrinters.orNull(
                        type,
                        TextCodecs.printer(type.baseType(), output.settings()),
                        output.settings().get(FormatSettings.TSV_NULL)),
                TABS);
    }

    public static BlockWriter tskv(FormatOutput output) {
        ValuePrinter names = tsvPrinter(SimpleType.STRING, output.settings());
        return new RowByRowWriter(
                output,
                type -> tsvPrinter(type, output.settings()),
                TABS,
                name -> RowByRowWriter.print(names, name).replace("=", "\\=") + "=");
    }

    public static BlockWriter csv(FormatOutput output, HeaderKind header) {
        Settings settings = output.settings();
        Punctuation punctuation = new Punctuation("", settings.get(FormatSettings.CSV_DELIMITER), "\n");
        boolean namesElements = settings.get(FormatSettings.CSV_WRITE_TUPLES_AS_FIELDS)
                && settings.get(FormatSettings.CSV_HEADER_NAMES_TUPLE_ELEMENTS);
        List<Field> named = CellTarget.allOf(output.fields(), /* spreadsTuples= */ false).stream()
                .flatMap(column -> namesElements ? column.spread().stream() : Stream.of(column))
                .map(CellTarget::field)
                .toList();
        return new RowByRowWriter(output, type -> csvPrinter(type, settings), punctuation).withHeader(header, named);
    }

    private static ValuePrinter tsvPrinter(DataType type, Settings settings) {
        DataType base = type.baseType();
        ValuePrinter printer = TextCodecs.isComposite(base)
                ? TextCodecs.printer(base, settings)
                : TextCodecs.escapedPrinter(base, settings, BackslashEscapes::escape);
        return ValuePrinters.orNull(type, printer, settings.get(FormatSettings.TSV_NULL));
    }

    private static ValuePrinter csvPrinter(DataType type, Settings settings) {
        if (type instanceof TupleType tuple && settings.get(FormatSettings.CSV_WRITE_TUPLES_AS_FIELDS)) {
            List<ValuePrinter> elements = tuple.elements().stream()
                    .map(element -> csvPrinter(element, settings))
                    .toList();
            return TextCodecs.tuplePrinter("", elements, settings.get(FormatSettings.CSV_DELIMITER), "");
        }
        ValuePrinter printer = TextCodecs.escapedPrinter(type.baseType(), settings, DelimitedWriters::doubleQuotes);
        return ValuePrinters.orNull(
                type,
                TextCodecs.isUnquoted(type.baseType()) ? printer : ValuePrinters.inQuotes(printer),
                settings.get(FormatSettings.CSV_NULL));
    }

    private static void doubleQuotes(byte[] text, int from, int to, TextBuffer into) {
        for (int at = from; at < to; at++) {
            if (text[at] == '"') {
                into.append('"');
            }
            into.append(text[at]);
        }
    }
}
