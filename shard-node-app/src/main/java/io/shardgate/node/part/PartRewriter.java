package io.shardgate.node.part;

import io.shardgate.block.Block;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.schema.BinaryStringGuard;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Streams a part through a function into a new part with the same commit times. It holds one row group at a time. */
public final class PartRewriter {
    /** The function gets so few rows at a time that it may make each of them far larger. */
    private static final int SLICE_ROWS = 4096;

    private final PartStorage files;

    public PartRewriter(PartStorage files) {
        this.files = files;
    }

    /**
     * Writes the new part, which may have no rows, and is neither synced nor committed. Returns nothing if the input is
     * not on this disk or is damaged.
     *
     * @param schema a schema that is no older than the input
     * @param change is given rows with the table's present columns, and returns rows with the same columns. It may drop
     *     rows, but must not reorder them or change their keys. It ends the rewrite by throwing, which leaves no file.
     */
    public Optional<Part> rewrite(
            Schema schema, LocalTable table, Part input, PartName output, UnaryOperator<Block> change)
            throws IOException {
        files.folder().checkRoomFor(2 * input.bytes());
        try (LocalParts.Pin ignored = files.localParts().pin(List.of(input.name()))) {
            // Damage that got into the output would have a valid checksum there, and would spread to every replica.
            if (!files.verify(input, Instant.MAX)) {
                return Optional.empty();
            }
            try (PartRowReader rows = PartRowReader.open(table, input, files.folder())) {
                PartStorage.RowAppender changedRows = part -> {
                    for (Block block = rows.next(); block != null; block = rows.next()) {
                        for (int from = 0; from < block.rows(); from += SLICE_ROWS) {
                            Block changed = change.apply(block.slice(from, Math.min(block.rows(), from + SLICE_ROWS)));
                            BinaryStringGuard.check(schema, table.name(), changed);
                            part.append(changed);
                        }
                    }
                };
                return Optional.of(files.write(output, rows.fields(), changedRows, schema.version())
                        .withCommitTimes(input.commitTimes())
                        .withEpoch(input.epoch()));
            }
        }
    }
}
