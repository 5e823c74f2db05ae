package io.shardgate.gateway.batching;

import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.insert.PieceSpool;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PackedPiece;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Collects the pieces of one {@link Batch} until it is full, and holds their memory reservation until it is closed.
 * There is always room for a first piece, however large. One builder takes either queued or spooled pieces.
 */
public final class BatchBuilder implements AutoCloseable {
    private final MemoryBudget memory;
    private final List<Entry> entries = new ArrayList<>();
    private long heapBytes;
    private long spooledBytes;
    private MemoryBudget.@Nullable Reservation reservation;

    private interface Loader {
        PackedPiece load() throws IOException;
    }

    private record Entry(long number, Loader piece) {}

    private BatchBuilder(MemoryBudget memory) {
        this.memory = memory;
    }

    /** Starts a batch of spooled pieces. Adding one never blocks, because it is loaded only when the batch is built. */
    public static BatchBuilder forSpooled(MemoryBudget memory) {
        return new BatchBuilder(memory);
    }

    /**
     * Starts a batch of pieces that are read from a queue. Their sizes are unknown until they have been read, so this
     * waits for enough memory beforehand.
     *
     * @param queuedBytes the size of all the pieces that could be added
     */
    public static BatchBuilder forQueued(MemoryBudget memory, long queuedBytes) {
        BatchBuilder builder = new BatchBuilder(memory);
        builder.reservation = memory.reserve(Math.min(queuedBytes, 2L * Batch.FULL_HEAP_BYTES));
        return builder;
    }

    public boolean isFull() {
        return entries.size() >= Batch.MAX_PIECES || heapBytes >= Batch.FULL_HEAP_BYTES;
    }

    public void addQueued(long number, PackedPiece piece) {
        entries.add(new Entry(number, () -> piece));
        heapBytes += piece.heapBytes();
    }

    public void addSpooled(long number, PieceSpool.SpooledPiece piece) {
        entries.add(new Entry(number, piece::load));
        heapBytes += piece.heapBytes();
        spooledBytes += piece.bytes();
    }

    /** @param floor the lowest number that the source may still send */
    public Batch build(UUID source, long floor, long schemaVersion) throws IOException {
        return new Batch(source, floor, schemaVersion, load());
    }

    /** Builds a {@linkplain Batch#gapless gapless} batch, whose numbers are Kafka offsets. */
    public Batch buildGapless(UUID source, long schemaVersion) throws IOException {
        return Batch.gapless(source, schemaVersion, load());
    }

    @Override
    public void close() {
        if (reservation != null) {
            reservation.close();
        }
    }

    private List<Batch.Item> load() throws IOException {
        if (reservation == null) {
            reservation = memory.reserve(spooledBytes);
        }
        List<Batch.Item> items = new ArrayList<>(entries.size());
        for (Entry entry : entries) {
            items.add(new Batch.Item(entry.number(), entry.piece().load()));
        }
        return items;
    }
}
