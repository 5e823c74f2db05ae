package io.shardgate.mutation;

import io.shardgate.block.Block;
import io.shardgate.sql.ast.MutationCommand;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A mutation's commands with everything fixed that could differ between shards or change while it runs.
 *
 * @param commands their expressions name only the columns and the constants, and their partitions are given by ID
 * @param columns the table's stored columns when the statement ran. Their IDs find them after a rename.
 * @param constants one row, with the result of each subquery
 * @param now the time for the defaults that are computed again
 */
public record BoundMutation(List<MutationCommand> commands, List<Field> columns, Block constants, Instant now) {
    /** The virtual column that holds the ID of a row's partition. */
    public static final Field PARTITION_ID = new Field("_partition_id", SimpleType.STRING);

    /** Returns the stored column that had this name when the statement ran. */
    Optional<Field> column(String name) {
        return columns.stream().filter(field -> field.name().equals(name)).findFirst();
    }
}
