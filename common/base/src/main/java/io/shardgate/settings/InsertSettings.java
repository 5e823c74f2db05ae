package io.shardgate.settings;

import java.util.List;
import java.util.Map;

/** The settings of inserts. */
public final class InsertSettings {
    public static final Setting<Boolean> FOREGROUND =
            Setting.flag("distributed_foreground_insert", false, "Wait until the shards have committed the rows.");
    public static final Setting<Long> TIMEOUT = Setting.count(
            "distributed_background_insert_timeout", 0, "Seconds that a foreground insert may take; 0 is no limit.");
    public static final Setting<Long> SHARD_ID =
            Setting.count("insert_shard_id", 0, "The shard, from 1, that gets every row; 0 is off.");
    public static final Setting<Boolean> ONE_RANDOM_SHARD = Setting.flag(
            "insert_distributed_one_random_shard", false, "Without a sharding key, send the insert to one shard.");
    public static final Setting<Boolean> DEDUPLICATE =
            Setting.flag("insert_deduplicate", true, "Check and record block IDs.");
    private static final Setting<String> DEDUPLICATION = Setting.choice(
            "deduplicate_insert",
            List.of("backward_compatible_choice", "enable", "disable"),
            "enable and disable override insert_deduplicate and async_insert_deduplicate.");
    public static final Setting<String> TOKEN =
            Setting.text("insert_deduplication_token", "", "Stands in for the digest of the rows.");
    public static final Setting<Long> MAX_BLOCK_SIZE =
            Setting.count("max_insert_block_size", 1_048_449, "Rows in a block from a request's body.");
    public static final Setting<Long> MIN_BLOCK_ROWS = Setting.count(
            "min_insert_block_size_rows", 1_048_449, "Smaller blocks are joined up to this many rows; 0 is off.");
    public static final Setting<Long> MIN_BLOCK_BYTES = Setting.count(
            "min_insert_block_size_bytes", 268_402_944, "Smaller blocks are joined up to this many bytes; 0 is off.");
    public static final Setting<Long> MAX_PARTITIONS = Setting.count(
            "max_partitions_per_insert_block", 100, "Partitions that one block may touch; 0 is no limit.");
    public static final Setting<Boolean> NULL_AS_DEFAULT = Setting.flag(
            "insert_null_as_default", true, "Store the default for a SELECT's NULL where a column is not Nullable.");

    public static final Setting<InsertQuorum> QUORUM = new Setting<>(
            "insert_quorum",
            InsertQuorum.NONE,
            InsertQuorum::parse,
            "Replicas that must hold a part before it commits; auto is a majority.");
    public static final Setting<Boolean> ASYNC =
            Setting.flag("async_insert", false, "Let a node gather small inserts into one part.");
    public static final Setting<Boolean> WAIT_FOR_ASYNC =
            Setting.flag("wait_for_async_insert", true, "Accepted; a node's answer follows the commit either way.");
    public static final Setting<Long> ASYNC_TIMEOUT =
            Setting.count("async_insert_busy_timeout_ms", 200, "How long a node gathers asynchronous inserts.");
    public static final Setting<Boolean> ASYNC_DEDUPLICATE = Setting.flag(
            "async_insert_deduplicate",
            false,
            "Deduplicate asynchronous inserts by their rows. A token counts unless this is set to 0.");
    public static final Setting<Boolean> DEDUPLICATE_IN_VIEWS = Setting.flag(
            "deduplicate_blocks_in_dependent_materialized_views",
            false,
            "Unless given, a duplicate reaches no view. 0: it reaches them. 1: it does, and their targets check it.");
    public static final Setting<Boolean> THROW_IF_ASYNC_IN_VIEWS = Setting.flag(
            "throw_if_deduplication_in_dependent_materialized_views_enabled_with_async_insert",
            true,
            "Refuse async_insert together with deduplication in views.");
    public static final Setting<Boolean> IGNORE_VIEW_ERRORS =
            Setting.flag("materialized_views_ignore_errors", false, "Store the source's rows although a view fails.");

    public static final Setting<Boolean> OPTIMIZE_ON_INSERT =
            Setting.flag("optimize_on_insert", true, "Collapse the rows of an insert as a merge would.");

    /** The settings that a shard node acts on. */
    private static final List<Setting<?>> FOR_SHARDS =
            List.of(QUORUM, ASYNC, DEDUPLICATE_IN_VIEWS, IGNORE_VIEW_ERRORS, MAX_PARTITIONS, OPTIMIZE_ON_INSERT);

    static final List<Setting<?>> ALL = List.of(
            FOREGROUND,
            TIMEOUT,
            SHARD_ID,
            ONE_RANDOM_SHARD,
            DEDUPLICATE,
            DEDUPLICATION,
            TOKEN,
            MAX_BLOCK_SIZE,
            MIN_BLOCK_ROWS,
            MIN_BLOCK_BYTES,
            MAX_PARTITIONS,
            NULL_AS_DEFAULT,
            QUORUM,
            ASYNC,
            WAIT_FOR_ASYNC,
            ASYNC_TIMEOUT,
            ASYNC_DEDUPLICATE,
            DEDUPLICATE_IN_VIEWS,
            THROW_IF_ASYNC_IN_VIEWS,
            OPTIMIZE_ON_INSERT,
            IGNORE_VIEW_ERRORS);

    static final Map<String, Setting<?>> ALIASES = Map.of(
            "insert_distributed_sync",
            FOREGROUND,
            "insert_distributed_timeout",
            TIMEOUT,
            "max_insert_block_size_rows",
            MAX_BLOCK_SIZE,
            "async_insert_busy_timeout_max_ms",
            ASYNC_TIMEOUT);

    private InsertSettings() {}

    /** The values that a gateway sends with each piece. */
    public static Map<String, String> forShards(Settings settings) {
        Map<String, String> values = settings.explicitValues(FOR_SHARDS);
        // A node of format 1 does not know this name, so it is sent only where it changes something.
        values.remove(OPTIMIZE_ON_INSERT.name(), "1");
        return values;
    }

    /** Whether an insert with these settings has its block IDs checked and recorded. */
    public static boolean deduplicates(Settings settings) {
        boolean isAsyncOff = settings.get(ASYNC)
                && !settings.get(ASYNC_DEDUPLICATE)
                && (settings.get(TOKEN).isEmpty() || settings.isExplicit(ASYNC_DEDUPLICATE));
        return switch (settings.get(DEDUPLICATION)) {
            case "enable" -> true;
            case "disable" -> false;
            default -> settings.get(DEDUPLICATE) && !isAsyncOff;
        };
    }
}
