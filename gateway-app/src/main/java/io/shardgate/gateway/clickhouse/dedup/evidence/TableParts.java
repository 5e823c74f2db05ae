package io.shardgate.gateway.clickhouse.dedup.evidence;

import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import java.util.List;

/**
 * A table and its active parts, as one server shows them at one moment. Times are seconds on that server's clock.
 *
 * @param incarnation changes when the table is created again: its UUID, or else the time of its definition
 * @param removesEmptyParts if false, the empty part that a drop leaves stays active, and merges with later parts
 * @param hasOnlyInsertedRows whether no merge, TTL or mutation has changed or removed rows
 */
record TableParts(
        String incarnation,
        boolean isReplicated,
        boolean removesEmptyParts,
        boolean hasOnlyInsertedRows,
        long now,
        long serverStart,
        List<Part> parts) {
    /**
     * A part, which holds the inserts that got the block numbers from {@code minBlock} to {@code maxBlock}.
     *
     * @param isAsInserted whether no merge or mutation has written it
     * @param checksum of its files, or 0 if the server has yet to fetch it
     */
    record Part(
            String partition,
            long minBlock,
            long maxBlock,
            boolean isAsInserted,
            boolean isEmpty,
            long writtenAt,
            long checksum) {
        /** Reads a name of the form {@code partition_min_max_level[_mutation]}. */
        static Part named(String name, boolean isEmpty, long writtenAt, long checksum) {
            String[] words = name.split("_", -1);
            return new Part(
                    words[0],
                    Long.parseLong(words[1]),
                    Long.parseLong(words[2]),
                    words.length == 4 && words[3].equals("0"),
                    isEmpty,
                    writtenAt,
                    checksum);
        }
    }

    boolean hasUnfetchedParts() {
        return parts.stream().anyMatch(part -> part.checksum() == 0);
    }

    boolean isOf(ServerTable table) {
        return incarnation.equals(hasUuid() ? table.uuid().toString() : Long.toString(table.changedAt()));
    }

    /** Whether the incarnation is a UUID, so that another one means another table and not an {@code ALTER}. */
    boolean hasUuid() {
        return incarnation.contains("-");
    }
}
