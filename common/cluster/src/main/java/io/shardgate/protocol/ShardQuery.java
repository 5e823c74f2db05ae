package io.shardgate.protocol;

import io.shardgate.binary.VersionedJsonCodec;
import java.util.Map;

/** A query for one replica, in our own SQL with every table's database named. */
public record ShardQuery(String sql, Map<String, String> settings) {
    public static final VersionedJsonCodec<ShardQuery> FORMAT =
            new VersionedJsonCodec<>("A query for a shard", 1, ShardQuery.class);
}
