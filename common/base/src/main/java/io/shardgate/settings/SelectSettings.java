package io.shardgate.settings;

import java.util.List;

/** The settings of {@code SELECT} queries. */
public final class SelectSettings {
    public static final Setting<Long> MAX_BLOCK_SIZE =
            Setting.count("max_block_size", 65_409, "Rows in a block from a SELECT.");
    public static final Setting<Boolean> SKIP_UNAVAILABLE_SHARDS =
            Setting.flag("skip_unavailable_shards", false, "Leave out a shard that has no replica to answer.");
    public static final Setting<Boolean> FALLBACK_TO_STALE_REPLICAS = Setting.flag(
            "fallback_to_stale_replicas_for_distributed_queries",
            false,
            "Read a replica that cannot catch up, if its shard has no other.");

    public static final Setting<Double> MAX_EXECUTION_TIME =
            Setting.number("max_execution_time", 0, "Seconds that a query may take, then code 159; 0 is no limit.");

    static final List<Setting<?>> ALL =
            List.of(MAX_BLOCK_SIZE, MAX_EXECUTION_TIME, SKIP_UNAVAILABLE_SHARDS, FALLBACK_TO_STALE_REPLICAS);

    private SelectSettings() {}
}
