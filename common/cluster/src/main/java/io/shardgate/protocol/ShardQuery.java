package io.shardgate.protocol;

import io.shardgate.binary.VersionedJsonCodec;
import java.util.Map;

/** A query that is sent to one replica. It is in ClickHouse's SQL, and names the database of every table. */
public record ShardQuery(String sql, Map<String, String> settings) {
    public static final VersionedJsonCodec<ShardQuery> FORMAT =
            new VersionedJsonCodec<>("A query for a shard", 1, ShardQuery.class);
}
