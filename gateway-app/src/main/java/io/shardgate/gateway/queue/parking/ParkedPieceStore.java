package io.shardgate.gateway.queue.parking;

import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.queue.log.QueueRecord;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The pieces that one destination has refused, each in its own file. A piece is parked durably before the cursor passes
 * it.
 */
public final class ParkedPieceStore {
    /** With this many parked pieces, the queue stops at the next refusal, so that memory stays bounded. */
    private static final int CAPACITY = 10_000;

    private final Path folder;
    private final BrokenRecordStore broken;

    /** The file names start with the record number, so this is in the queue's order. */
    private final NavigableMap<Path, ParkedPiece> byFile = new TreeMap<>();

    private volatile long bytes;

    public ParkedPieceStore(Path folder, BrokenRecordStore broken) throws IOException {
        this.folder = folder;
        this.broken = broken;
        for (Path file : DurableFiles.list(folder)) {
            Optional<ParkedPiece> piece = ParkedPiece.read(file);
            if (piece.isPresent()) {
                // A resend may have been stored just before the last run ended, so the refusal on disk proves nothing.
                put(piece.get().refusedUnder(-1, piece.get().refusedAt()));
            } else {
                setAside(file);
            }
        }
    }

    public synchronized List<ParkedPiece> list() {
        return List.copyOf(byFile.values());
    }

    public synchronized boolean hasRoomFor(QueueRecord record) {
        return byFile.size() < CAPACITY || holds(record);
    }

    public long bytes() {
        return bytes;
    }

    public synchronized long lowestNumber() {
        return byFile.isEmpty()
                ? Long.MAX_VALUE
                : byFile.firstEntry().getValue().number();
    }

    /** Parks a piece, or updates the refusal of one that is parked. It is durable only after {@link #sync()}. */
    public synchronized void park(QueueRecord record, ShardgateException reason, long schemaVersion, Instant now)
            throws IOException {
        ParkedPiece known = byFile.get(ParkedPiece.fileIn(folder, record.source(), record.number()));
        if (known != null && known.reason().message().equals(reason.message())) {
            // Only the schema version has changed. That needs no write, because a restart resends every parked piece.
            put(known.refusedUnder(schemaVersion, now));
        } else {
            DurableFiles.createFolder(folder);
            put(ParkedPiece.write(folder, record, reason, schemaVersion, now));
        }
    }

    public void sync() throws IOException {
        DurableFiles.syncFolder(folder);
    }

    /** Marks every piece to be sent again, whatever the schema version. */
    public synchronized void makeAllDue() {
        byFile.replaceAll((file, piece) -> piece.refusedUnder(-1, piece.refusedAt()));
    }

    /** The pieces that were refused under an older schema than this, in order. */
    public synchronized List<ParkedPiece> due(long schemaVersion) {
        return byFile.values().stream()
                .filter(piece -> piece.isDue(schemaVersion))
                .toList();
    }

    /**
     * Reads the piece's record. Returns nothing if it was discarded, or if it is damaged and so moves to
     * {@code broken/}.
     */
    public synchronized Optional<QueueRecord> load(ParkedPiece piece) throws IOException {
        if (!byFile.containsKey(piece.file())) {
            return Optional.empty();
        }
        Optional<QueueRecord> record = piece.load();
        if (record.isEmpty()) {
            setAside(piece.file());
        }
        return record;
    }

    private synchronized boolean holds(QueueRecord record) {
        return byFile.containsKey(ParkedPiece.fileIn(folder, record.source(), record.number()));
    }

    /** Deletes a committed record if it was parked. If a crash brings it back, the shard's mark drops the resend. */
    public synchronized void remove(QueueRecord record) throws IOException {
        if (!byFile.isEmpty() && holds(record)) {
            forget(ParkedPiece.fileIn(folder, record.source(), record.number()));
        }
    }

    public Path folder() {
        return folder;
    }

    public synchronized Optional<ParkedPiece> find(String fileName) {
        return Optional.ofNullable(byFile.get(folder.resolve(fileName)));
    }

    /** Stops counting and sending a piece, and leaves its file to the caller. */
    public synchronized void unlist(Path file) {
        ParkedPiece removed = byFile.remove(file);
        bytes -= removed == null ? 0 : removed.bytes();
    }

    /** Copies another destination's parked pieces here, and marks them to be sent at once. */
    public void adopt(ParkedPieceStore other) throws IOException {
        for (ParkedPiece piece : other.list()) {
            Optional<QueueRecord> record = other.load(piece);
            if (record.isPresent()) {
                park(record.get(), piece.reason(), -1, piece.refusedAt());
                sync();
            }
        }
    }

    private synchronized void put(ParkedPiece piece) {
        ParkedPiece replaced = byFile.put(piece.file(), piece);
        bytes += piece.bytes() - (replaced == null ? 0 : replaced.bytes());
    }

    private void setAside(Path file) throws IOException {
        broken.keep(DurableFiles.nameOf(file), Files.readAllBytes(file));
        forget(file);
    }

    private synchronized void forget(Path file) throws IOException {
        Files.deleteIfExists(file);
        unlist(file);
    }
}
