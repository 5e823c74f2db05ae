package io.shardgate.node.part;

import io.shardgate.block.Block;
import io.shardgate.node.state.Part;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.ttl.DueTimes;
import java.io.IOException;
import java.time.Instant;

/** Finds when a part's rows expire, by reading only the columns that its table's TTL needs. */
public final class PartDueTimes {
    private PartDueTimes() {}

    /**
     * The part must be pinned, and must have passed its checksum.
     *
     * @param checkNotCancelled is called before each block, and ends the work by throwing
     */
    public static DueTimes read(LocalTable table, Part part, PartFolder folder, Runnable checkNotCancelled)
            throws IOException {
        DueTimes due = DueTimes.OF_NO_ROWS;
        try (PartRowReader reader =
                PartRowReader.open(table, part, folder, table.ttl().inputs())) {
            for (Block rows = reader.next(); rows != null; rows = reader.next()) {
                checkNotCancelled.run();
                due = due.plus(table.ttl().dueTimes(rows, Instant.EPOCH));
            }
        }
        return due;
    }
}
