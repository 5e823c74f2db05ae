package io.shardgate.http.skipped;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.insert.skipped.SkippedRow;
import io.shardgate.insert.skipped.SkippedRowFile;
import java.io.IOException;
import java.io.OutputStream;
import tools.jackson.databind.json.JsonMapper;

/** Writes an entry's rows for a download. */
final class SkippedRowExport {
    /** What a download's name ends in, and its media type. */
    record FileType(String extension, String mediaType) {
        static final FileType JSON_LINES = new FileType("ndjson", "application/x-ndjson");

        static FileType of(String format) {
            if (format.startsWith("JSON")) {
                return JSON_LINES;
            } else if (format.startsWith("CSV")) {
                return new FileType("csv", "text/csv;charset=UTF-8");
            }
            return format.startsWith("TabSeparated")
                    ? new FileType("tsv", "text/tab-separated-values;charset=UTF-8")
                    : new FileType("txt", "text/plain;charset=UTF-8");
        }
    }

    private record Reason(long row, String column, int code, String error, String reason, String text) {}

    private SkippedRowExport() {}

    /** Writes the header and the rows as they were sent, so that they are a body of the insert's format. */
    static void writeRows(SkippedRowFile file, OutputStream out) throws IOException {
        writeLine(file.source().header(), out);
        for (SkippedRow row = file.nextRow(); row != null; row = file.nextRow()) {
            writeLine(row.text(), out);
        }
    }

    /** Writes a line of JSON for each row. */
    static void writeReasons(SkippedRowFile file, long limit, OutputStream out) throws IOException {
        SkippedRow row;
        for (long written = 0; written < limit && (row = file.nextRow()) != null; written++) {
            Reason reason = new Reason(
                    row.number(),
                    row.column(),
                    row.code().number(),
                    row.code().name(),
                    row.reason(),
                    new String(row.text(), UTF_8).replaceFirst("(\\r\\n?|\\n)\\z", ""));
            writeLine(JsonMapper.shared().writeValueAsBytes(reason), out);
        }
    }

    private static void writeLine(byte[] text, OutputStream out) throws IOException {
        out.write(text);
        if (text.length > 0 && text[text.length - 1] != '\n' && text[text.length - 1] != '\r') {
            out.write('\n');
        }
    }
}
