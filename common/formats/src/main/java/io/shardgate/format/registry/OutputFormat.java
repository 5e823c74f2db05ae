package io.shardgate.format.registry;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.format.BlockWriter;
import io.shardgate.format.FormatOutput;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.delimited.DelimitedWriters;
import io.shardgate.format.json.JsonWriters;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeWriter;
import io.shardgate.format.parquet.ParquetResultWriter;
import io.shardgate.format.pretty.PrettyWriter;
import io.shardgate.format.rowbinary.RowBinaryWriters;
import io.shardgate.format.values.ValuesWriter;
import io.shardgate.settings.Settings;
import io.shardgate.text.TextBuffer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Function;

/** The formats in which results can be written. To add one, write its {@link BlockWriter} and list it here. */
public enum OutputFormat {
    TSV(MediaTypes.TSV, r -> DelimitedWriters.tsv(r, HeaderKind.NONE), "TabSeparated", "TSV"),
    TSV_WITH_NAMES(
            MediaTypes.TSV, r -> DelimitedWriters.tsv(r, HeaderKind.NAMES), "TabSeparatedWithNames", "TSVWithNames"),
    TSV_WITH_NAMES_AND_TYPES(
            MediaTypes.TSV,
            r -> DelimitedWriters.tsv(r, HeaderKind.NAMES_AND_TYPES),
            "TabSeparatedWithNamesAndTypes",
            "TSVWithNamesAndTypes"),
    TSV_RAW(MediaTypes.TSV, DelimitedWriters::raw, "TabSeparatedRaw", "TSVRaw", "Raw"),
    LINE_AS_STRING(MediaTypes.TSV, DelimitedWriters::raw, "LineAsString"),
    TSKV(MediaTypes.TSV, DelimitedWriters::tskv, "TSKV"),
    CSV(MediaTypes.CSV, r -> DelimitedWriters.csv(r, HeaderKind.NONE), "CSV"),
    CSV_WITH_NAMES(MediaTypes.CSV_WITH_HEADER, r -> DelimitedWriters.csv(r, HeaderKind.NAMES), "CSVWithNames"),
    CSV_WITH_NAMES_AND_TYPES(
            MediaTypes.CSV_WITH_HEADER,
            r -> DelimitedWriters.csv(r, HeaderKind.NAMES_AND_TYPES),
            "CSVWithNamesAndTypes"),
    JSON(MediaTypes.JSON, JsonWriters::document, "JSON"),
    JSON_COMPACT(MediaTypes.JSON, JsonWriters::compactDocument, "JSONCompact"),
    JSON_EACH_ROW(MediaTypes.JSON_LINES, JsonWriters::eachRow, "JSONEachRow", "NDJSON", "JSONLines", "JSONL"),
    JSON_COMPACT_EACH_ROW(
            MediaTypes.JSON_LINES, r -> JsonWriters.compactEachRow(r, HeaderKind.NONE), "JSONCompactEachRow"),
    JSON_COMPACT_EACH_ROW_WITH_NAMES(
            MediaTypes.JSON_LINES, r -> JsonWriters.compactEachRow(r, HeaderKind.NAMES), "JSONCompactEachRowWithNames"),
    JSON_COMPACT_EACH_ROW_WITH_NAMES_AND_TYPES(
            MediaTypes.JSON_LINES,
            r -> JsonWriters.compactEachRow(r, HeaderKind.NAMES_AND_TYPES),
            "JSONCompactEachRowWithNamesAndTypes"),
    VALUES(MediaTypes.TEXT, ValuesWriter::of, "Values"),
    PRETTY_COMPACT(
            MediaTypes.TEXT,
            PrettyWriter::new,
            "PrettyCompact",
            "PrettyCompactNoEscapes",
            "PrettyCompactMonoBlock",
            "Pretty"),
    ROW_BINARY(MediaTypes.BINARY, r -> RowBinaryWriters.rowBinary(r, HeaderKind.NONE), "RowBinary"),
    ROW_BINARY_WITH_NAMES(
            MediaTypes.BINARY, r -> RowBinaryWriters.rowBinary(r, HeaderKind.NAMES), "RowBinaryWithNames"),
    ROW_BINARY_WITH_NAMES_AND_TYPES(
            MediaTypes.BINARY,
            r -> RowBinaryWriters.rowBinary(r, HeaderKind.NAMES_AND_TYPES),
            "RowBinaryWithNamesAndTypes"),
    NATIVE(MediaTypes.BINARY, NativeWriter::new, "Native"),
    PARQUET(MediaTypes.BINARY, ParquetResultWriter::new, "Parquet"),
    NULL(MediaTypes.TEXT, r -> block -> {}, "Null");

    private static final FormatNames<OutputFormat> NAMES =
            new FormatNames<>("output", values(), format -> format.names);

    private final String contentType;

    @SuppressWarnings("ImmutableEnumChecker") // A constructor, which has no state.
    private final Function<FormatOutput, BlockWriter> writer;

    @SuppressWarnings("ImmutableEnumChecker") // From List.of.
    private final List<String> names;

    OutputFormat(String contentType, Function<FormatOutput, BlockWriter> writer, String... names) {
        this.contentType = contentType;
        this.writer = writer;
        this.names = List.of(names);
    }

    /** Returns the format with this name or alias, in any letter case. */
    public static OutputFormat named(String name) {
        return NAMES.find(name);
    }

    public String contentType() {
        return contentType;
    }

    public String formatName() {
        return names.get(0);
    }

    /** Writes every block, and returns the number of rows. Closes neither the source nor the stream. */
    public long write(BlockSource source, OutputStream stream, Settings settings) throws IOException {
        return write(source, stream, settings, NativeRevision.PLAIN);
    }

    /** @param revision decides the layout of Native, and of no other format */
    public long write(BlockSource source, OutputStream stream, Settings settings, NativeRevision revision)
            throws IOException {
        FormatOutput output = new FormatOutput(source.fields(), settings, new TextBuffer(), stream);
        BlockWriter blocks = this == NATIVE ? new NativeWriter(output, revision) : writer.apply(output);
        long rows = 0;
        for (Block block = source.next(); block != null; block = source.next()) {
            blocks.write(block);
            rows += block.rows();
        }
        blocks.finish();
        output.flush();
        return rows;
    }

    private static final class MediaTypes {
        static final String TEXT = "text/plain; charset=UTF-8";
        static final String TSV = "text/tab-separated-values; charset=UTF-8";
        static final String CSV = "text/csv; charset=UTF-8; header=absent";
        static final String CSV_WITH_HEADER = "text/csv; charset=UTF-8; header=present";
        static final String JSON = "application/json; charset=UTF-8";
        static final String JSON_LINES = "application/x-ndjson; charset=UTF-8";
        static final String BINARY = "application/octet-stream";
    }
}
