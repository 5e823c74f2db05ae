package io.shardgate.gateway.kafka.checkpoint;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.TableName;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Everything that decides how a range of records is parsed and routed. It is committed to Kafka before the range is
 * sent, so that any gateway which repeats the range sends the same pieces. The component names are a stored format.
 *
 * @param end the offset after the range's last record
 * @param shardingKey the key as written, or {@linkplain #withShortKey shortened}, or empty
 * @param clockMicros the value of {@code now()}
 * @param leaderEpoch the leader epoch of the last record. A record of a later leader epoch was not announced
 * @param seal what the back end adds to the plan, if its shards need more to tell a repeated range
 * @param seed the source that seeds the range's random values, if some shards got its rows under another source
 */
public record RangePlan(
        long end,
        ClusterDefinition routing,
        String shardingKey,
        long schemaVersion,
        long clockMicros,
        @Nullable Integer leaderEpoch,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String seal,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID seed) {
    private static final int SHORT_KEY_CHARS = 200;

    /** Plans a range under the present schema and weights. */
    public static RangePlan planned(long end, TableName table, ClusterView cluster, Clock clock) {
        Schema schema = cluster.schema();
        return new RangePlan(
                end,
                cluster.topology().requireDefinition(),
                keyOf(schema.table(table)),
                schema.version(),
                ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant()),
                null,
                null,
                null);
    }

    public RangePlan endingAt(long offset) {
        return new RangePlan(offset, routing, shardingKey, schemaVersion, clockMicros, leaderEpoch, seal, seed);
    }

    public RangePlan withLeaderEpoch(@Nullable Integer last) {
        return new RangePlan(end, routing, shardingKey, schemaVersion, clockMicros, last, seal, seed);
    }

    public RangePlan withSeal(@Nullable String next) {
        return new RangePlan(end, routing, shardingKey, schemaVersion, clockMicros, leaderEpoch, next, seed);
    }

    /** Returns this plan for a restored table, whose shards have some of the range from the former source. */
    RangePlan restored(long presentSchemaVersion, UUID formerSource) {
        return new RangePlan(
                end, routing, shardingKey, presentSchemaVersion, clockMicros, leaderEpoch, seal, seedOr(formerSource));
    }

    public UUID seedOr(UUID source) {
        return seed == null ? source : seed;
    }

    /**
     * Shortens a key that is too long for Kafka's metadata. The key is only compared, so its start and its hash
     * suffice.
     */
    RangePlan withShortKey() {
        return new RangePlan(end, routing, shortened(shardingKey), schemaVersion, clockMicros, leaderEpoch, seal, seed);
    }

    /** Whether a range that was planned now would treat records alike. */
    public boolean isCurrent(ClusterView cluster) {
        return schemaVersion == cluster.schema().version()
                && routing.equals(cluster.topology().requireDefinition());
    }

    public Instant time() {
        return Instant.EPOCH.plus(clockMicros, ChronoUnit.MICROS);
    }

    /** Whether the table's key routes the range as planned. With one shard, any key does. */
    public boolean hasKeyOf(Table table) {
        String key = keyOf(table);
        return routing.weights().size() == 1
                || key.equals(shardingKey)
                || shortened(key).equals(shardingKey);
    }

    public void checkKeyOf(Table table) {
        if (!hasKeyOf(table)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The records below offset " + end
                    + " may be on some shards already, by the sharding key '" + shardingKey + "', and " + table.name()
                    + " now has another. Create it with the old key until they have landed");
        }
    }

    private static String shortened(String key) {
        return key.codePointCount(0, key.length()) <= SHORT_KEY_CHARS
                ? key
                : key.substring(0, key.offsetByCodePoints(0, SHORT_KEY_CHARS)) + "... #" + Hash128.of(key);
    }

    private static String keyOf(Table table) {
        return table instanceof DistributedTable distributed ? distributed.shardingKeyText() : "";
    }
}
