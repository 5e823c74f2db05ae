package io.shardgate.protocol;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.sql.ast.TableName;

/**
 * A maintenance statement, as it is sent to one replica.
 *
 * @param table the table, or {@link #NO_TABLE} if the command names none
 * @param argument the partition's ID, the name of the replica that is being dropped, or {@link #ONLY_REPLICATED}
 */
public record ShardCommand(Kind kind, TableName table, String argument, long schemaVersion) {
    public static final TableName NO_TABLE = new TableName("", "");

    /** Confines the stop or start of merges to the tables whose parts the shard's replicas share. */
    public static final String ONLY_REPLICATED = "replicated";

    private static final int LATEST_VERSION = 2;

    /** The constants' names are sent, so they must not change. */
    public enum Kind {
        OPTIMIZE(1),
        DROP_PARTITION(1),
        SYNC_REPLICA(1),
        RESTORE_REPLICA(1),
        DROP_REPLICA(1),
        OPTIMIZE_PARTITION(2),
        STOP_MERGES(2),
        START_MERGES(2),
        STOP_TTL_MERGES(2),
        START_TTL_MERGES(2),
        POPULATE(2);

        private final int since;

        Kind(int since) {
            this.since = since;
        }
    }

    public static ShardCommand decode(byte[] bytes) {
        return codec(LATEST_VERSION).read(bytes);
    }

    /** Writes the oldest version that has this kind, so that an older node refuses only what it cannot do. */
    public byte[] encode() {
        return codec(kind.since).write(this);
    }

    private static VersionedJsonCodec<ShardCommand> codec(int version) {
        return new VersionedJsonCodec<>("A command for a shard", version, ShardCommand.class);
    }
}
