package io.shardgate.format.delimited;

import io.shardgate.format.BlockWriter;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.RowByRowWriter;
import io.shardgate.format.RowByRowWriter.Punctuation;
import io.shardgate.format.ValuePrinters;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.BackslashEscapes;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;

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
                        TextCodecs.printer(type.baseType()),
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
        Punctuation punctuation = new Punctuation("", output.settings().get(FormatSettings.CSV_DELIMITER), "\n");
        return new RowByRowWriter(output, type -> csvPrinter(type, output.settings()), punctuation).withHeader(header);
    }

    private static ValuePrinter tsvPrinter(DataType type, Settings settings) {
        DataType base = type.baseType();
        // An array or a map is printed as a literal, which has escaped its strings already.
        boolean isLiteral = base instanceof ArrayType || base instanceof MapType;
        ValuePrinter printer =
                isLiteral ? TextCodecs.printer(base) : TextCodecs.escapedPrinter(base, BackslashEscapes::escape);
        return ValuePrinters.orNull(type, printer, settings.get(FormatSettings.TSV_NULL));
    }

    private static ValuePrinter csvPrinter(DataType type, Settings settings) {
        ValuePrinter printer = TextCodecs.escapedPrinter(type.baseType(), DelimitedWriters::doubleQuotes);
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
