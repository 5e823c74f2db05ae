package io.shardgate.insert.skipped;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.BadRowListener;
import io.shardgate.io.DurableFiles;
import io.shardgate.io.Spool;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gathers the bad rows of one insert. They are synced to a temporary file before the good rows are stored, so that a
 * failing disk refuses the insert whole. The file gets its name once the good rows are safe, and before the ack.
 */
public final class SkippedRowCollector implements BadRowListener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SkippedRowCollector.class);

    /** The first reason of each entry stays on the heap. */
    private static final int MAX_REASON_CHARS = 300;

    private final SkippedRowStore store;
    private final TableName table;
    private final String user;
    private final String format;
    private final Supplier<SkippedRowSource> source;
    private final Spool frames;
    private Hash128 digest = Hash128.ZERO;
    private String firstReason = "";
    private long rows;
    private long keptRows;
    private long space;
    private @Nullable SkippedRowEntry entry;
    private @Nullable Path pending;

    /** The rows that this try or an earlier one has kept. */
    private long promisedRows;

    /** @param source is asked at the first bad row, when the header has been read */
    public SkippedRowCollector(
            SkippedRowStore store, TableName table, String user, String format, Supplier<SkippedRowSource> source) {
        this.store = store;
        this.table = table;
        this.user = user;
        this.format = format;
        this.source = source;
        frames = new Spool(store.scratch());
    }

    @Override
    public void skipped(long number, String column, ShardgateException reason, byte[] text) {
        SkippedRow row = new SkippedRow(number, column, reason.code(), reason.message(), text);
        if (rows == 0) {
            SkippedRowSource given = source.get();
            digest = Hash128.of(table.database())
                    .combine(table.table())
                    .combine(user)
                    .combine(format)
                    .combine(given.columns().toString())
                    .combine(new String(given.header(), ISO_8859_1));
            firstReason = shortened(row.describe());
            keepIfThereIsRoom(SkippedRowFile.frameOf(given), row);
        } else if (keptRows == rows) {
            keepIfThereIsRoom(new byte[0], row);
        }
        digest = digest.combine(number).combine(new String(text, ISO_8859_1));
        rows++;
    }

    /**
     * Ends the input, and returns what the receipt is to say, or null if there was no bad row.
     *
     * @param insertDigest is the same for an insert and its retries, if the table deduplicates them
     */
    public @Nullable BadRows prepare(UUID insertId, Hash128 insertDigest, Instant time) {
        if (rows == 0) {
            return null;
        }
        String id = digest.combine(insertDigest).toString();
        entry = new SkippedRowEntry(
                id,
                insertId,
                table.database(),
                table.table(),
                user,
                format,
                time,
                rows,
                keptRows,
                frames.size(),
                firstReason);
        promisedRows = store.find(id).map(SkippedRowEntry::keptRows).orElse(0L);
        if (keptRows > promisedRows) {
            writePending(entry);
            promisedRows = keptRows;
        }
        return new BadRows(rows, promisedRows, promisedRows == 0 ? null : BadRows.ROUTE + "/" + id);
    }

    /** Keeps the rows for good. Call it when nothing else can fail the insert. */
    public void commit() {
        if (entry == null) {
            return;
        }
        try {
            if (pending != null) {
                store.publish(entry, pending);
            }
            if (promisedRows > 0) {
                // An earlier try that is still running may have named its file without having synced the name.
                DurableFiles.syncFolder(store.folder());
            }
        } catch (IOException failure) {
            throw ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(
                    "The good rows were accepted, but the bad ones could not be kept: " + failure
                            + ". Send the same insert again",
                    failure);
        }
        if (promisedRows < rows) {
            store.foundNoRoom(entry, rows - promisedRows);
        }
    }

    @Override
    public void close() {
        if (space > 0) {
            store.space().add(table, -space);
        }
        try (frames) {
            if (pending != null) {
                Files.deleteIfExists(pending);
            }
        } catch (IOException failure) {
            LOG.warn("A temporary file of skipped rows stays until the next start", failure);
        }
    }

    private void keepIfThereIsRoom(byte[] before, SkippedRow row) {
        byte[] frame = SkippedRowFile.frameOf(row);
        long needed = SkippedRowSpace.of(frames.size() + before.length + frame.length);
        if (needed > space && !store.space().tryTake(table, needed - space)) {
            return;
        }
        space = needed;
        try {
            frames.write(before);
            frames.write(frame);
        } catch (IOException failure) {
            throw cannotKeep(failure);
        }
        keptRows++;
    }

    private void writePending(SkippedRowEntry described) {
        pending = store.folder().resolve(described.insertId() + DurableFiles.TEMPORARY_SUFFIX);
        try {
            DurableFiles.createUnsynced(pending, out -> {
                out.write(SkippedRowFile.frameOf(described));
                frames.copyTo(out);
            });
            DurableFiles.syncFile(pending);
        } catch (IOException failure) {
            throw cannotKeep(failure);
        }
    }

    private static ShardgateException cannotKeep(IOException failure) {
        return ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception(
                "The insert's bad rows cannot be kept, so nothing was stored: " + failure, failure);
    }

    private static String shortened(String reason) {
        return reason.codePointCount(0, reason.length()) <= MAX_REASON_CHARS
                ? reason
                : reason.substring(0, reason.offsetByCodePoints(0, MAX_REASON_CHARS)) + "…";
    }
}
