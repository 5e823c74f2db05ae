package io.shardgate.node.state;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import java.util.List;
import java.util.UUID;

/** One change in a log entry. It was decided on the state just before that entry, so it is applied without checks. */
public sealed interface StateChange {
    /** Says which commit of which committer the entry is. That commit's files are dead unless the entry adds them. */
    record Commit(long committer, long number) implements StateChange {}

    /** Ensures that no commit of the committer, up to this number, is appended later. */
    record Fence(long committer, long number) implements StateChange {}

    record SetAppliedSequences(UUID source, AppliedSequences applied) implements StateChange {}

    record AddPart(Part part) implements StateChange {}

    /** Removes a part, whether it is active, detached or incoming. */
    record RemovePart(PartName name) implements StateChange {}

    /**
     * Adds block IDs to a dedup window of format 1.
     *
     * @param limits the limits under which the IDs were checked, which are needed here as the schema is not in the log
     */
    record RecordHeapIds(UUID table, DedupWindowKind window, DedupWindowLimits limits, List<BlockId> ids)
            implements StateChange {}

    /** Clears IDs from a table's windows of format 1. */
    record ClearHeapIds(UUID table, BlockIdFilter filter) implements StateChange {}

    /** The changes that format 1 does not have. */
    non-sealed interface OfFormat2 extends StateChange {}

    /** Begins format 2, which moves the block IDs of all windows from the state to the index. */
    record Upgrade() implements OfFormat2 {}

    /** Adds block IDs to a dedup window. They are numbered consecutively from {@code first}. */
    record RecordIds(DedupWindowKey window, long first, List<BlockId> ids) implements OfFormat2 {}

    /** Evicts the IDs below {@code first}. The other fields replace those of the {@link DedupWindowBounds}. */
    record TrimWindow(DedupWindowKey window, long first, long cleared, long schemaVersion) implements OfFormat2 {}

    /**
     * Clears the block IDs that match a filter from a dedup window.
     *
     * @param count how many IDs match, or 0 if the proposer could not read them
     */
    record ClearIds(DedupWindowKey window, BlockIdFilter filter, long count) implements OfFormat2 {}

    /**
     * Records that the weights have changed. The shard is about to say what it stored under earlier weights, and from
     * now on it rejects the foreground pieces that would change that answer.
     */
    record EnterEpoch(int epoch) implements OfFormat2 {}

    /** Forgets the applied sequence numbers of the sources that have sent nothing since this time. */
    record ForgetIdleSources(long before) implements OfFormat2 {}

    /**
     * Records that a view has been given the rows which its source held when it was created. The same entry adds them.
     *
     * @param viewVersion the version of the schema that created the view
     */
    record Populated(UUID source, long viewVersion) implements OfFormat2 {}

    /** Gives an active or detached part new TTL bounds. */
    record SetTtlBounds(PartName part, TtlBounds bounds) implements OfFormat2 {}

    /** @param rows the rows that were dropped. Format 1 has no place for them, so there it must be 0. */
    record CountDuplicates(UUID table, long duplicates, long conflicts, long rows) implements StateChange {}

    record DropPartition(UUID table, String partition) implements StateChange {}

    record DropTable(UUID table) implements StateChange {}
}
