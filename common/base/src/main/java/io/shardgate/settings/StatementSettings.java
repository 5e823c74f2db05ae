package io.shardgate.settings;

import java.util.List;
import java.util.stream.Stream;

/** The registry of all the settings that a URL, a {@code SETTINGS} clause or {@code SET} may name. */
public final class StatementSettings {
    /** ClickHouse's client libraries send these unasked. They are accepted because they cannot change a result here. */
    private static final List<Setting<?>> WITHOUT_EFFECT = Stream.of(
                    "cancel_http_readonly_queries_on_client_close",
                    "cast_string_to_dynamic_use_inference",
                    "describe_include_subcolumns",
                    "async_insert_max_data_size",
                    "async_insert_max_query_number",
                    "wait_for_async_insert_timeout",
                    "http_headers_progress_interval_ms",
                    "send_progress_in_http_headers",
                    "wait_end_of_query")
            .<Setting<?>>map(name -> Setting.text(name, "0", "Accepted; has no effect."))
            .toList();

    public static final SettingRegistry REGISTRY = new SettingRegistry(
            "in a statement; system.settings lists the known ones",
            Stream.of(InsertSettings.ALL, SelectSettings.ALL, FormatSettings.ALL, WITHOUT_EFFECT)
                    .flatMap(List::stream)
                    .toList(),
            InsertSettings.ALIASES);

    public static final Settings DEFAULTS = REGISTRY.defaults();

    private StatementSettings() {}
}
