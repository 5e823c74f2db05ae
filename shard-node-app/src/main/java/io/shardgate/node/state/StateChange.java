package io.shardgate.node.state;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import java.util.List;
import java.util.UUID;

/** One step of an entry. It was decided on the state just before that entry, so applying it needs no checks. */
public sealed interface StateChange {
    /** The entry is this commit of a writer. Its files that the entry does not add are dead. */
    record Commit(long committer, long number) implements StateChange {}

    /** No commit of the writer up to this number can follow. */
    record Fence(long committer, long number) implements StateChange {}

    record SetAppliedSequences(UUID source, AppliedSequences applied) implements StateChange {}

    record AddPart(Part part) implements StateChange {}

    record RemovePart(PartName name) implements StateChange {}

    /**
     * Adds IDs to a window of format 1.
     *
     * @param limits those that the IDs were checked under, since the schema is not in the log
     */
    record RecordHeapIds(UUID table, DedupWindowKind window, DedupWindowLimits limits, List<BlockId> ids)
            implements StateChange {}

    /** Clears IDs from a table's windows of format 1. */
    record ClearHeapIds(UUID table, BlockIdFilter filter) implements StateChange {}

    /** The changes that format 1 does not have. */
    sealed interface OfFormat2 extends StateChange {}

    /** Moves the IDs of all windows from the state to the index. */
    record Upgrade() implements OfFormat2 {}

    /** @param first the number of the first of them */
    record RecordIds(DedupWindowKey window, long first, List<BlockId> ids) implements OfFormat2 {}

    /** The IDs below {@code first} leave the window. The other fields become those of the {@link DedupWindowBounds}. */
    record TrimWindow(DedupWindowKey window, long first, long cleared, long schemaVersion) implements OfFormat2 {}

    /** @param count how many of the window's IDs the clearing covers, or 0 if its author could not read them */
    record ClearIds(DedupWindowKey window, BlockIdFilter filter, long count) implements OfFormat2 {}

    /** The shard has been asked what it stored under earlier weights, so that answer must not change any more. */
    record EnterEpoch(int epoch) implements OfFormat2 {}

    /** The marks that were last set before this time go. */
    record ForgetIdleSources(long before) implements OfFormat2 {}

    record CountDuplicates(UUID table, long duplicates, long conflicts) implements StateChange {}

    record DropPartition(UUID table, String partition) implements StateChange {}

    record DropTable(UUID table) implements StateChange {}
}
