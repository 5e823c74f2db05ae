package io.shardgate.format.registry;

import io.shardgate.format.HeaderKind;
import io.shardgate.format.InputContext;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.RowReader;
import io.shardgate.format.delimited.DelimitedReader;
import io.shardgate.format.json.JsonCompactReader;
import io.shardgate.format.json.JsonEachRowReader;
import io.shardgate.format.json.WholeJsonReader;
import io.shardgate.format.line.LineAsStringReader;
import io.shardgate.format.nativeformat.NativeReader;
import io.shardgate.format.parquet.ParquetReader;
import io.shardgate.format.rowbinary.RowBinaryReader;
import io.shardgate.format.values.ValuesReader;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** The formats in which rows can be inserted. To add one, write its {@link RowReader} and list it here. */
public enum InputFormat {
    JSON_EACH_ROW(JsonEachRowReader::new, "JSONEachRow", "NDJSON", "JSONLines", "JSONL"),
    JSON_COMPACT_EACH_ROW(source -> new JsonCompactReader(source, HeaderKind.NONE), "JSONCompactEachRow"),
    JSON_COMPACT_EACH_ROW_WITH_NAMES(
            source -> new JsonCompactReader(source, HeaderKind.NAMES), "JSONCompactEachRowWithNames"),
    JSON_COMPACT_EACH_ROW_WITH_NAMES_AND_TYPES(
            source -> new JsonCompactReader(source, HeaderKind.NAMES_AND_TYPES), "JSONCompactEachRowWithNamesAndTypes"),
    JSON_AS_STRING(WholeJsonReader::asString, "JSONAsString"),
    JSON_AS_OBJECT(WholeJsonReader::asObject, "JSONAsObject"),
    LINE_AS_STRING(LineAsStringReader::new, "LineAsString"),
    CSV(source -> DelimitedReader.csv(source, HeaderKind.NONE), "CSV"),
    CSV_WITH_NAMES(source -> DelimitedReader.csv(source, HeaderKind.NAMES), "CSVWithNames"),
    CSV_WITH_NAMES_AND_TYPES(source -> DelimitedReader.csv(source, HeaderKind.NAMES_AND_TYPES), "CSVWithNamesAndTypes"),
    TSV(source -> DelimitedReader.tsv(source, HeaderKind.NONE), "TabSeparated", "TSV"),
    TSV_WITH_NAMES(source -> DelimitedReader.tsv(source, HeaderKind.NAMES), "TabSeparatedWithNames", "TSVWithNames"),
    TSV_WITH_NAMES_AND_TYPES(
            source -> DelimitedReader.tsv(source, HeaderKind.NAMES_AND_TYPES),
            "TabSeparatedWithNamesAndTypes",
            "TSVWithNamesAndTypes"),
    VALUES(ValuesReader::new, "Values"),
    ROW_BINARY(source -> RowBinaryReader.withHeader(source, HeaderKind.NONE), "RowBinary"),
    ROW_BINARY_WITH_NAMES(source -> RowBinaryReader.withHeader(source, HeaderKind.NAMES), "RowBinaryWithNames"),
    ROW_BINARY_WITH_NAMES_AND_TYPES(
            source -> RowBinaryReader.withHeader(source, HeaderKind.NAMES_AND_TYPES), "RowBinaryWithNamesAndTypes"),
    ROW_BINARY_WITH_DEFAULTS(RowBinaryReader::withDefaults, "RowBinaryWithDefaults"),
    NATIVE(NativeReader::new, "Native"),
    PARQUET(ParquetReader::new, "Parquet");

    private static final FormatNames<InputFormat> NAMES = new FormatNames<>("input", values(), format -> format.names);

    @SuppressWarnings("ImmutableEnumChecker") // A constructor, which has no state.
    private final Function<ReaderInput, RowReader> reader;

    @SuppressWarnings("ImmutableEnumChecker") // From List.of.
    private final List<String> names;

    InputFormat(Function<ReaderInput, RowReader> reader, String... names) {
        this.reader = reader;
        this.names = List.of(names);
    }

    /** Returns the format with this name or alias, in any letter case. */
    public static InputFormat named(String name) {
        return NAMES.find(name);
    }

    /** Returns the format for a {@code Content-Type}. Plain CSV and TabSeparated detect a header by themselves. */
    public static Optional<InputFormat> ofMediaType(String mediaType) {
        String lowerCase = mediaType.toLowerCase(Locale.ROOT);
        int parameters = lowerCase.indexOf(';');
        return switch ((parameters < 0 ? lowerCase : lowerCase.substring(0, parameters)).strip()) {
            case "application/json",
                    "application/x-ndjson",
                    "application/ndjson",
                    "application/jsonl",
                    "application/jsonlines",
                    "application/x-jsonlines" -> Optional.of(JSON_EACH_ROW);
            case "text/csv", "application/csv" ->
                Optional.of(lowerCase.contains("header=present") ? CSV_WITH_NAMES : CSV);
            case "text/tab-separated-values" -> Optional.of(TSV);
            case "application/vnd.apache.parquet", "application/x-parquet", "application/parquet" ->
                Optional.of(PARQUET);
            default -> Optional.empty();
        };
    }

    public String formatName() {
        return names.get(0);
    }

    /** Whether the input names the column of each value, so that it may leave any column out. */
    public boolean namesColumns(Settings settings) {
        return this == JSON_EACH_ROW
                || this == PARQUET
                || (formatName().contains("WithNames") && settings.get(FormatSettings.USE_HEADER_NAMES));
    }

    /** Creates a reader, which does not touch the stream until its first read. */
    public RowReader open(InputStream stream, List<Field> fields, Settings settings, InputContext context) {
        return open(new ReaderInput(stream, fields, settings, context));
    }

    public RowReader open(ReaderInput input) {
        return reader.apply(input);
    }

    /** Whether the reader can be given {@linkplain ReaderInput#firstRetired retired} fields. */
    public boolean readsRetiredFields(Settings settings) {
        boolean mayNameThem = switch (this) {
            case JSON_EACH_ROW, CSV_WITH_NAMES, CSV_WITH_NAMES_AND_TYPES, TSV_WITH_NAMES, TSV_WITH_NAMES_AND_TYPES ->
                namesColumns(settings);
            // These may turn out to have a header. If they have none, the retired fields must count as omitted.
            case CSV, TSV -> settings.get(FormatSettings.DEFAULTS_FOR_OMITTED_FIELDS);
            default -> false;
        };
        return mayNameThem && settings.get(FormatSettings.SKIP_UNKNOWN_FIELDS);
    }
}
