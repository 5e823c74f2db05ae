package io.shardgate.node.log;

import java.util.Optional;

/** Entries numbered from 0, which never change once they are appended. */
public interface CommitLog {
    /** What is at a position. */
    sealed interface ReadResult {}

    /** Wraps an entry only to tell it from the other answers; it is never compared. */
    @SuppressWarnings("ArrayRecordComponent")
    record Present(byte[] entry) implements ReadResult {}

    enum Absent implements ReadResult {
        /** The position is the next to be appended. */
        NOT_YET,
        /** The log does not reach this position: it was trimmed, or has been lost. */
        GONE
    }

    /** All that the entries below a position amount to. */
    @SuppressWarnings("ArrayRecordComponent")
    record Snapshot(long position, byte[] content) {}

    /** Makes the reads that follow see every entry whose append has returned, anywhere. */
    void sync();

    ReadResult read(long position);

    /** False if the position is not the next one. If it throws, the entry may have been appended, or may yet be. */
    boolean append(long position, byte[] entry);

    /** The latest snapshot, if there is one past this position. */
    Optional<Snapshot> snapshotAfter(long position);

    /** Keeps the snapshot, and lets go of entries that it covers. */
    void compact(Snapshot snapshot);
}
