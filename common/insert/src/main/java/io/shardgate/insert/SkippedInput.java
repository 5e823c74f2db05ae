package io.shardgate.insert;

import io.shardgate.format.RowReader;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.insert.skipped.BadRows;
import io.shardgate.insert.skipped.SkippedRowCollector;
import io.shardgate.insert.skipped.SkippedRowSource;
import io.shardgate.insert.skipped.SkippedRowStore;
import io.shardgate.rowhash.Hash128;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The rows and fields of one insert's input that the format's settings allowed the reader to skip. */
final class SkippedInput implements AutoCloseable {
    static final SkippedInput NOTHING = new SkippedInput(null, null);

    private final @Nullable RowReader reader;
    private final @Nullable SkippedRowCollector collector;

    private SkippedInput(@Nullable RowReader reader, @Nullable SkippedRowCollector collector) {
        this.reader = reader;
        this.collector = collector;
    }

    /** Follows a reader that has not started yet. Its bad rows are kept if there is a store. */
    static SkippedInput of(
            RowReader reader, InsertRequest request, InputFormat format, @Nullable SkippedRowStore store) {
        Settings settings = request.settings();
        if (store == null
                || (settings.get(FormatSettings.ALLOW_ERRORS_NUM) == 0
                        && settings.get(FormatSettings.ALLOW_ERRORS_RATIO) == 0)) {
            return new SkippedInput(reader, null);
        }
        SkippedRowCollector collector = new SkippedRowCollector(
                store,
                request.table(),
                request.producer().user().name(),
                format.formatName(),
                () -> new SkippedRowSource(request.columns(), forResending(settings), reader.headerText()));
        reader.onBadRow(collector);
        return new SkippedInput(reader, collector);
    }

    long rows() {
        return reader == null ? 0 : reader.skippedRows();
    }

    Set<String> fields() {
        return reader == null ? Set.of() : reader.skippedFields();
    }

    boolean keepsBadRows() {
        return collector != null;
    }

    /** See {@link SkippedRowCollector#prepare}. */
    @Nullable
    BadRows prepare(UUID insertId, Hash128 insertDigest, Instant time) {
        return collector == null ? null : collector.prepare(insertId, insertDigest, time);
    }

    void commit() {
        if (collector != null) {
            collector.commit();
        }
    }

    @Override
    public void close() {
        if (collector != null) {
            collector.close();
        }
    }

    /** Leaves out the settings that would lose mended rows: as a retry of the first insert, or as its first lines. */
    private static Map<String, String> forResending(Settings settings) {
        Map<String, String> kept = new TreeMap<>(settings.explicitValues());
        kept.remove(InsertSettings.TOKEN.name());
        kept.keySet().removeIf(name -> name.endsWith("_skip_first_lines"));
        return kept;
    }
}
