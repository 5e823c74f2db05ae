package io.shardgate.protocol;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.sql.ast.TableName;

/**
 * A maintenance statement, as it is sent to one replica.
 *
 * @param argument the partition's ID, or the name of the replica that is being dropped
 */
public record ShardCommand(Kind kind, TableName table, String argument, long schemaVersion) {
    public static final VersionedJsonCodec<ShardCommand> FORMAT =
            new VersionedJsonCodec<>("A command for a shard", 1, ShardCommand.class);

    /** The constants' names are sent, so they must not change. */
    public enum Kind {
        OPTIMIZE,

        DROP_PARTITION,
        SYNC_REPLICA,
        RESTORE_REPLICA,
        DROP_REPLICA
    }
}
