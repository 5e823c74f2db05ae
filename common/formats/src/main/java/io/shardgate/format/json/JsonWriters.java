package io.shardgate.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.shardgate.format.BlockWriter;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.RowByRowWriter;
import io.shardgate.format.RowByRowWriter.Punctuation;
import io.shardgate.settings.Settings;
import io.shardgate.text.Escaper;
import io.shardgate.text.Utf8;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;

/** Creates the writers of the JSON output formats. */
public final class JsonWriters {
    private static final String DOCUMENT_START = "{\n\t\"meta\":\n\t[\n%s\n\t],\n\n\t\"data\":\n\t[\n";
    private static final String DOCUMENT_COLUMN = "\t\t{\n\t\t\t\"name\": %s,\n\t\t\t\"type\": %s\n\t\t}";

    private final JsonPrinterSelector printers;

    private JsonWriters(Settings settings, Escaper escaper) {
        printers = new JsonPrinterSelector(settings, escaper);
    }

    public static BlockWriter eachRow(FormatOutput output) {
        JsonWriters json = forLines(output);
        return new RowByRowWriter(
                output, json::printer, new Punctuation("{", ",", "}\n"), name -> json.string(name) + ":");
    }

    public static BlockWriter compactEachRow(FormatOutput output, HeaderKind header) {
        return new RowByRowWriter(output, forLines(output)::printer, new Punctuation("[", ", ", "]\n"))
                .withHeader(header);
    }

    public static BlockWriter document(FormatOutput output) {
        JsonWriters json = forDocument(output);
        Punctuation punctuation = new Punctuation("\t\t{\n\t\t\t", ",\n\t\t\t", "\n\t\t}");
        return json.enclose(
                output, new RowByRowWriter(output, json::printer, punctuation, name -> json.string(name) + ": "));
    }

    public static BlockWriter compactDocument(FormatOutput output) {
        JsonWriters json = forDocument(output);
        return json.enclose(output, new RowByRowWriter(output, json::printer, new Punctuation("\t\t[", ", ", "]")));
    }

    private static JsonWriters forLines(FormatOutput output) {
        return new JsonWriters(output.settings(), JsonEscapes.escaper(output.settings()));
    }

    /**
     * As in ClickHouse, JSON and JSONCompact replace invalid UTF-8, while the formats with one row on each line keep a
     * FixedString's bytes.
     */
    private static JsonWriters forDocument(FormatOutput output) {
        Escaper escaper = JsonEscapes.escaper(output.settings());
        return new JsonWriters(output.settings(), (text, from, to, into) -> {
            if (Utf8.isValid(text, from, to)) {
                escaper.escape(text, from, to, into);
            } else {
                byte[] repaired = new String(text, from, to - from, UTF_8).getBytes(UTF_8);
                escaper.escape(repaired, 0, repaired.length, into);
            }
        });
    }

    private BlockWriter enclose(FormatOutput output, RowByRowWriter rows) {
        String columns = output.fields().stream()
                .map(field -> DOCUMENT_COLUMN.formatted(
                        string(field.name()), string(field.type().toString())))
                .collect(joining(",\n"));
        output.buffer().append(DOCUMENT_START.formatted(columns));
        return rows.withBetweenRows(",\n").withFooter(count -> "\n\t],\n\n\t\"rows\": " + count + "\n}\n");
    }

    private String string(String text) {
        return RowByRowWriter.print(printer(SimpleType.STRING), text);
    }

    private ValuePrinter printer(DataType type) {
        return type.accept(printers);
    }
}
