package io.shardgate.protocol;

import io.shardgate.binary.VersionedJsonCodec;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A query that is sent to one replica. It is in ClickHouse's SQL, and names the database of every table.
 *
 * @param initialQueryId the client's query of which this is a part. A gateway of the first release leaves it out
 * @param user that query's user
 */
public record ShardQuery(
        String sql,
        Map<String, String> settings,
        @Nullable String initialQueryId,
        @Nullable String user) {
    public static final VersionedJsonCodec<ShardQuery> FORMAT =
            new VersionedJsonCodec<>("A query for a shard", 1, ShardQuery.class);
}
