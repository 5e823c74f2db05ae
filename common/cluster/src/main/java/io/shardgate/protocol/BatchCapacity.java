package io.shardgate.protocol;

/** Counts pieces into a batch until it is full. It always has room for a first piece, however large. */
public final class BatchCapacity {
    /** The rows of a full batch need about this much memory, plus that of the piece which filled it. */
    public static final int FULL_HEAP_BYTES = 16 << 20;

    private int pieces;
    private long heapBytes;

    public void add(int pieceHeapBytes) {
        pieces++;
        heapBytes += pieceHeapBytes;
    }

    public boolean isFull() {
        return pieces >= Batch.MAX_PIECES || heapBytes >= FULL_HEAP_BYTES;
    }
}
