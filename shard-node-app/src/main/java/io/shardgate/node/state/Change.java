package io.shardgate.node.state;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.WindowKey;
import io.shardgate.schema.WindowKind;
import io.shardgate.schema.WindowLimits;
import java.util.List;
import java.util.UUID;

/** One step of an entry. It was decided on the state just before that entry, so applying it needs no checks. */
public sealed interface Change {
    /** The entry is this commit of a writer. Its files that the entry does not add are dead. */
    record Commit(long writer, long number) implements Change {}

    /** No commit of the writer up to this number can follow. */
    record Fence(long writer, long number) implements Change {}

    record SetMark(UUID source, Mark mark) implements Change {}

    record AddPart(Part part) implements Change {}

    record RemovePart(PartName name) implements Change {}

    /**
     * Adds IDs to a window of format 1.
     *
     * @param limits those that the IDs were checked under, since the schema is not in the log
     */
    record RecordHeapIds(UUID table, WindowKind window, WindowLimits limits, List<BlockId> ids) implements Change {}

    /** Clears IDs from a table's windows of format 1. */
    record ClearHeapIds(UUID table, Clearing clearing) implements Change {}

    /** The changes that format 1 does not have. */
    sealed interface OfFormat2 extends Change {}

    /** Moves the IDs of all windows from the state to the index. */
    record Upgrade() implements OfFormat2 {}

    /** @param first the number of the first of them */
    record RecordIds(WindowKey window, long first, List<BlockId> ids) implements OfFormat2 {}

    /** The IDs below {@code first} leave the window. The other fields become those of the {@link Window}. */
    record TrimWindow(WindowKey window, long first, long cleared, long schemaVersion) implements OfFormat2 {}

    /** @param count how many of the window's IDs the clearing covers, or 0 if its author could not read them */
    record ClearIds(WindowKey window, Clearing clearing, long count) implements OfFormat2 {}

    /** The shard has been asked what it stored under earlier weights, so that answer must not change any more. */
    record EnterEpoch(int epoch) implements OfFormat2 {}

    /** The marks that were last set before this time go. */
    record ForgetMarks(long before) implements OfFormat2 {}

    record CountDuplicates(UUID table, long duplicates, long conflicts) implements Change {}

    record DropPartition(UUID table, String partition) implements Change {}

    record DropTable(UUID table) implements Change {}
}
