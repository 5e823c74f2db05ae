package io.shardgate.format.json;

import static java.util.stream.Collectors.joining;

import io.shardgate.format.BlockWriter;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.RowByRowWriter;
import io.shardgate.format.RowByRowWriter.Punctuation;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.Escaper;
import io.shardgate.text.Utf8;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.json.JsonEscapes;
import io.shardgate.text.jsonoutput.JsonLayout;
import io.shardgate.text.jsonoutput.JsonPrinterSelector;
import io.shardgate.type.DataType;

/** Creates the writers of the JSON output formats. */
public final class JsonWriters {
    private static final String DOCUMENT_START = "{\n\t\"meta\":\n\t[\n%s\n\t],\n\n\t\"data\":\n\t[\n";
    private static final String DOCUMENT_COLUMN = "\t\t{\n\t\t\t\"name\": %s,\n\t\t\t\"type\": %s\n\t\t}";
    private static final JsonLayout DOCUMENT_VALUE = new JsonLayout(3);

    private final JsonPrinterSelector printers;

    private JsonWriters(Settings settings, boolean replacesInvalidUtf8, JsonLayout layout) {
        Escaper escaper = JsonEscapes.escaper(settings.get(FormatSettings.JSON_ESCAPE_SLASHES));
        printers = new JsonPrinterSelector(
                settings, replacesInvalidUtf8 ? Utf8.replacingInvalid(escaper) : escaper, layout);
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
        JsonWriters json = forDocument(
                output, output.settings().get(FormatSettings.JSON_PRETTY_PRINT) ? DOCUMENT_VALUE : JsonLayout.COMPACT);
        Punctuation punctuation = new Punctuation("\t\t{\n\t\t\t", ",\n\t\t\t", "\n\t\t}");
        return json.enclose(
                output, new RowByRowWriter(output, json::printer, punctuation, name -> json.string(name) + ": "));
    }

    public static BlockWriter compactDocument(FormatOutput output) {
        JsonWriters json = forDocument(output, JsonLayout.COMPACT);
        return json.enclose(output, new RowByRowWriter(output, json::printer, new Punctuation("\t\t[", ", ", "]")));
    }

    private static JsonWriters forLines(FormatOutput output) {
        return new JsonWriters(
                output.settings(), output.settings().get(FormatSettings.JSON_VALIDATE_UTF8), JsonLayout.COMPACT);
    }

    /** As in ClickHouse, JSON and JSONCompact replace invalid UTF-8 whatever the setting says. */
    private static JsonWriters forDocument(FormatOutput output, JsonLayout layout) {
        return new JsonWriters(output.settings(), /* replacesInvalidUtf8= */ true, layout);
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
        return printers.string(text);
    }

    private ValuePrinter printer(DataType type) {
        return type.accept(printers);
    }
}
