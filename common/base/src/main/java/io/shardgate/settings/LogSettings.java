package io.shardgate.settings;

import java.util.List;
import java.util.Map;

/** The settings that the query log acts on. */
public final class LogSettings {
    public static final Setting<String> COMMENT =
            Setting.text("log_comment", "", "A text for the column of this name in system.query_log.");
    public static final Setting<Boolean> LOG_QUERIES = Setting.flag(
            "log_queries",
            true,
            "At 0, a statement that succeeds and changes nothing is left out of system.query_log.");

    static final List<Setting<?>> ALL = List.of(COMMENT, LOG_QUERIES);

    private LogSettings() {}

    /** @param settings those of a statement that has succeeded, so their values are valid */
    public static boolean turnsLogOff(Map<String, String> settings) {
        return !LOG_QUERIES.parse(settings.getOrDefault(LOG_QUERIES.name(), "1"));
    }
}
