package io.shardgate.node.log;

import java.util.Optional;

/** An append-only log. Entries are numbered from 0, and never change once they have been appended. */
public interface CommitLog {
    /** The largest entry that any log takes. It fits in one request to ZooKeeper, whose default limit is 1 MiB. */
    int MAX_ENTRY_BYTES = 1_000_000;

    /** The result of reading one position. */
    sealed interface ReadResult {}

    /** The entry at the position. The record is never compared, so its array does no harm. */
    @SuppressWarnings("ArrayRecordComponent")
    record Present(byte[] entry) implements ReadResult {}

    enum Absent implements ReadResult {
        /** The position is the next to be appended. */
        NOT_YET,
        /** The log does not reach this position: it was trimmed, or has been lost. */
        GONE
    }

    /** The serialised state after all the entries below a position. */
    @SuppressWarnings("ArrayRecordComponent")
    record Snapshot(long position, byte[] content) {}

    /** Makes the reads that follow see every entry whose append has returned, anywhere. */
    void sync();

    ReadResult read(long position);

    /**
     * Appends the entry, or returns false if the position is not the next one. If this throws, the entry may have been
     * appended or may still be.
     */
    boolean append(long position, byte[] entry);

    /** Returns the latest snapshot, if it is past this position. */
    Optional<Snapshot> snapshotAfter(long position);

    /** Stores the snapshot, and deletes entries that it covers. */
    void compact(Snapshot snapshot);
}
