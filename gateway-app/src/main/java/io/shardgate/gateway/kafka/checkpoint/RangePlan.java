package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that decides what becomes of the records below an offset, so that whoever sends them again sends the same.
 *
 * @param end the offset after the last
 * @param shardingKey as written, or {@linkplain #withShortKey shortened}, or empty
 * @param clockMicros what {@code now()} gives
 * @param leaderEpoch that of its last record. One of a later leader epoch is not a record that was announced
 */
public record RangePlan(
        long end,
        ClusterDefinition routing,
        String shardingKey,
        long schemaVersion,
        long clockMicros,
        @Nullable Integer leaderEpoch) {
    private static final int SHORT_KEY_CHARS = 200;

    /** A range under the cluster as it is now. */
    public static RangePlan planned(long end, TableName table, ClusterView cluster, Clock clock) {
        Schema schema = cluster.schema();
        return new RangePlan(
                end,
                cluster.topology().requireDefinition(),
                keyOf(schema.table(table)),
                schema.version(),
                ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant()),
                null);
    }

    public RangePlan endingAt(long offset) {
        return new RangePlan(offset, routing, shardingKey, schemaVersion, clockMicros, leaderEpoch);
    }

    public RangePlan withLeaderEpoch(@Nullable Integer last) {
        return new RangePlan(end, routing, shardingKey, schemaVersion, clockMicros, last);
    }

    /** For a key that is too long for Kafka's metadata. It is only ever compared, so its start and its hash will do. */
    RangePlan withShortKey() {
        return new RangePlan(end, routing, shortened(shardingKey), schemaVersion, clockMicros, leaderEpoch);
    }

    /** Whether a range that was planned now would treat records alike. */
    public boolean isCurrent(ClusterView cluster) {
        return schemaVersion == cluster.schema().version()
                && routing.equals(cluster.topology().requireDefinition());
    }

    public Instant time() {
        return Instant.EPOCH.plus(clockMicros, ChronoUnit.MICROS);
    }

    /** The columns that are read from the records. One that was added since could make a stored record unreadable. */
    public List<String> columnsOf(Table table) {
        Set<String> later = table.definition().history().columnsAddedAfter(schemaVersion);
        return table.columns().insertedFields(List.of(), table.name()).stream()
                .map(Field::name)
                .filter(name -> !later.contains(name))
                .toList();
    }

    public boolean hasKeyOf(Table table) {
        String key = keyOf(table);
        return key.equals(shardingKey) || shortened(key).equals(shardingKey);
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
