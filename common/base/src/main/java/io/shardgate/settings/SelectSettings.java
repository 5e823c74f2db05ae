package io.shardgate.settings;

import io.shardgate.error.ErrorCode;
import java.util.List;
import java.util.Map;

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

    public static final Setting<Boolean> FINAL =
            Setting.flag("final", false, "Read every table whose engine collapses rows as with FINAL.");
    public static final Setting<Boolean> JOIN_USE_NULLS = Setting.flag(
            "join_use_nulls", true, "Where an outer join has no match, give NULL, or else the type's default.");

    public static final Setting<Long> LIMIT =
            Setting.count("limit", 0, "The most rows of a query's result, after its own LIMIT; 0 is all.");
    public static final Setting<Long> OFFSET =
            Setting.count("offset", 0, "Rows to skip at the start of a query's result, after its own OFFSET.");
    public static final Setting<String> ADDITIONAL_TABLE_FILTERS = Setting.text(
            "additional_table_filters", "{}", "A condition for each table that is read, as {'table': 'x = 1'}.");
    public static final Setting<Long> MAX_RESULT_ROWS =
            Setting.count("max_result_rows", 0, "Rows that a result may have; 0 is no limit.");
    public static final Setting<Long> MAX_RESULT_BYTES =
            Setting.count("max_result_bytes", 0, "Bytes of values that a result may have; 0 is no limit.");
    public static final Setting<String> RESULT_OVERFLOW_MODE = Setting.choice(
            "result_overflow_mode",
            List.of("throw", "break"),
            "Whether a result past its limit fails with code 396, or ends after the block that reaches it.");

    /** The settings that a shard node acts on. A gateway sends their values with its part of a query. */
    public static final List<Setting<?>> FOR_SHARDS =
            List.of(MAX_BLOCK_SIZE, MAX_EXECUTION_TIME, FALLBACK_TO_STALE_REPLICAS, FINAL);

    static final List<Setting<?>> ALL = List.of(
            MAX_BLOCK_SIZE,
            MAX_EXECUTION_TIME,
            SKIP_UNAVAILABLE_SHARDS,
            FALLBACK_TO_STALE_REPLICAS,
            FINAL,
            JOIN_USE_NULLS,
            LIMIT,
            OFFSET,
            ADDITIONAL_TABLE_FILTERS,
            MAX_RESULT_ROWS,
            MAX_RESULT_BYTES,
            RESULT_OVERFLOW_MODE);

    private SelectSettings() {}

    /**
     * Checks the settings of a subquery or of a view's query. Only a subquery's {@code join_use_nulls} is kept, so the others must not bear on the rows.
     */
    public static void checkNested(Map<String, String> given, boolean isInView) {
        Settings settings = StatementSettings.DEFAULTS.with(given);
        if (isInView && settings.isExplicit(JOIN_USE_NULLS) && settings.get(JOIN_USE_NULLS)) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "The joins of a view always have join_use_nulls = 0. To get NULLs, join a subquery that applies toNullable to its columns");
        }
        for (Setting<?> setting : List.of(
                FINAL, LIMIT, OFFSET, ADDITIONAL_TABLE_FILTERS, SKIP_UNAVAILABLE_SHARDS, RESULT_OVERFLOW_MODE)) {
            // final = 0 is written to undo the outer query's final = 1, so even its default would be missed.
            if (setting.equals(FINAL)
                    ? settings.isExplicit(FINAL)
                    : !settings.get(setting).equals(setting.defaultValue())) {
                throw ErrorCode.NOT_IMPLEMENTED.exception("Setting " + setting.name()
                        + " cannot be given to a subquery or a view. Say it in the query's own clauses, or give it to the"
                        + " whole statement that reads");
            }
        }
    }
}
