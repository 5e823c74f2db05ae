package io.shardgate.gateway.clickhouse.encoding;

import io.shardgate.gateway.clickhouse.catalog.WritePath;
import io.shardgate.insert.Insert;
import io.shardgate.protocol.Piece;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.StatementSettings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The settings of a delivered insert. They keep a server's defaults and profiles from changing what a resend does. */
final class PinnedSettings {
    /** The producers' settings that reach ClickHouse. Pieces share an insert only if they agree on these. */
    private static final List<String> PASSED_ON = List.of(
            InsertSettings.QUORUM.name(),
            InsertSettings.OPTIMIZE_ON_INSERT.name(),
            InsertSettings.IGNORE_VIEW_ERRORS.name(),
            InsertSettings.MAX_PARTITIONS.name());

    private static final Map<String, String> DEDUPLICATION = Map.of(
            "async_insert", "0",
            "insert_deduplicate", "1",
            "deduplicate_insert", "enable",
            "deduplicate_blocks_in_dependent_materialized_views", "1",
            "throw_on_max_partitions_per_insert_block", "1");

    /** A failure in one partition must commit no other, and a try must end by itself and never by the next one. */
    private static final Map<String, String> FAILURES = Map.of(
            "max_insert_delayed_streams_for_parallel_write", "1000000",
            "replace_running_query", "0",
            "max_execution_time", "300",
            "timeout_overflow_mode", "throw");

    /** A block's ID has its number, so the same rows must always make the same blocks, in views too. */
    private static final Map<String, String> ONE_BLOCK = Map.of(
            "use_strict_insert_block_limits", "0",
            "max_insert_block_size_bytes", "0",
            "min_insert_block_size_bytes", "0",
            "min_insert_block_size_rows_for_materialized_views", "0",
            "min_insert_block_size_bytes_for_materialized_views", "0",
            "input_format_max_block_size_bytes", "0",
            "input_format_max_block_wait_ms", "0",
            "input_format_connection_handling", "0");

    private static final Map<String, String> EXACT_INPUT = Map.of(
            "input_format_skip_unknown_fields", "0",
            "input_format_defaults_for_omitted_fields", "1",
            "input_format_allow_errors_num", "0",
            "input_format_allow_errors_ratio", "0");

    private PinnedSettings() {}

    static boolean agree(Piece one, Piece other) {
        return one.settings().equals(other.settings())
                || PASSED_ON.stream()
                        .allMatch(name -> Objects.equals(
                                one.settings().get(name), other.settings().get(name)));
    }

    /** The settings for this many rows, with the producer's own taken from the first piece. */
    static Map<String, String> of(Piece first, WritePath path, long rows) {
        Map<String, String> settings = new TreeMap<>(first.settings());
        settings.keySet().retainAll(PASSED_ON);
        int partitions = Insert.partitionLimit(StatementSettings.DEFAULTS.with(settings));
        settings.put(InsertSettings.MAX_PARTITIONS.name(), Long.toString(Math.min(partitions, path.maxPartitions())));
        settings.putIfAbsent(InsertSettings.IGNORE_VIEW_ERRORS.name(), "0");
        settings.putAll(FAILURES);
        settings.putAll(DEDUPLICATION);
        settings.putAll(ONE_BLOCK);
        settings.putAll(EXACT_INPUT);
        String blockRows = Long.toString(Math.max(rows, InsertSettings.MAX_BLOCK_SIZE.defaultValue()));
        settings.put(InsertSettings.MAX_BLOCK_SIZE.name(), blockRows);
        settings.put(InsertSettings.MIN_BLOCK_ROWS.name(), blockRows);
        return settings;
    }
}
