package io.shardgate.settings;

import java.util.List;
import java.util.Map;

/** The settings of tables, with a registry for each kind of engine. */
public final class TableSettings {
    public static final Setting<Long> REPLICATED_WINDOW = Setting.count(
            "replicated_deduplication_window",
            1000,
            "Block IDs that a Replicated table remembers. Unless set, also all of the last hour.");
    public static final Setting<Long> REPLICATED_WINDOW_SECONDS = Setting.count(
            "replicated_deduplication_window_seconds", 604_800, "How long a Replicated table remembers a block ID.");
    public static final Setting<Long> ASYNC_WINDOW = Setting.count(
            "replicated_deduplication_window_for_async_inserts",
            10_000,
            "Block IDs of asynchronous inserts that a Replicated table remembers.");
    public static final Setting<Long> ASYNC_WINDOW_SECONDS = Setting.count(
            "replicated_deduplication_window_seconds_for_async_inserts",
            604_800,
            "How long a Replicated table remembers the block ID of an asynchronous insert.");
    public static final Setting<Long> PARTS_TO_DELAY =
            Setting.count("parts_to_delay_insert", 1000, "Active parts in a partition from which inserts are slowed.");
    public static final Setting<Long> PARTS_TO_THROW =
            Setting.count("parts_to_throw_insert", 3000, "Active parts in a partition from which inserts are refused.");
    public static final Setting<Long> NON_REPLICATED_WINDOW = Setting.count(
            "non_replicated_deduplication_window",
            0,
            "Block IDs that a table without replication remembers. Unless set, it remembers only tokens.");

    public static final Setting<Long> TTL_TIMEOUT = Setting.count(
            "merge_with_ttl_timeout",
            14_400,
            "Seconds before a part that was rewritten for its TTL is rewritten again.");
    public static final Setting<Boolean> TTL_ONLY_DROP_PARTS = Setting.flag(
            "ttl_only_drop_parts", false, "Rewrite no part for its TTL, and drop it once all its rows have expired.");

    public static final Setting<Long> BYTES_TO_DELAY =
            Setting.count("bytes_to_delay_insert", 0, "Queued bytes above which an insert waits; 0 is off.");
    public static final Setting<Long> MAX_DELAY =
            Setting.count("max_delay_to_insert", 60, "Seconds that an insert waits for the queue to shrink.");
    public static final Setting<Long> BYTES_TO_THROW = Setting.count(
            "bytes_to_throw_insert", 10L << 30, "Queued bytes above which inserts are refused; 0 is off.");

    public static final Setting<Boolean> SKIP_UNAVAILABLE_SHARDS = Setting.flag(
            "skip_unavailable_shards",
            false,
            "Leave out a shard that has no replica to answer, unless a query says not to.");

    public static final SettingRegistry OF_LOCAL_TABLES = new SettingRegistry(
            "for a MergeTree table",
            List.of(
                    REPLICATED_WINDOW,
                    REPLICATED_WINDOW_SECONDS,
                    ASYNC_WINDOW,
                    ASYNC_WINDOW_SECONDS,
                    NON_REPLICATED_WINDOW,
                    PARTS_TO_DELAY,
                    PARTS_TO_THROW,
                    TTL_TIMEOUT,
                    TTL_ONLY_DROP_PARTS),
            Map.of(),
            "merge-tree.txt",
            "");

    private static final SettingRegistry OF_UNSORTED_TABLES =
            new SettingRegistry("for a Memory or Log table", List.of(), Map.of(), "unsorted.txt", "");

    public static final SettingRegistry OF_DISTRIBUTED_TABLES = new SettingRegistry(
            "for a Distributed table",
            List.of(BYTES_TO_DELAY, MAX_DELAY, BYTES_TO_THROW, SKIP_UNAVAILABLE_SHARDS),
            Map.of(),
            "distributed.txt",
            "");

    private TableSettings() {}

    public static SettingRegistry ofEngine(String engine) {
        return switch (engine) {
            case "Distributed" -> OF_DISTRIBUTED_TABLES;
            case "Memory", "Log", "TinyLog", "StripeLog", "Null" -> OF_UNSORTED_TABLES;
            default -> OF_LOCAL_TABLES;
        };
    }
}
