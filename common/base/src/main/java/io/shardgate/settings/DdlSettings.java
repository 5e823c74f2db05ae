package io.shardgate.settings;

import java.util.List;

/** The settings that statements which change the schema act on. */
public final class DdlSettings {
    public static final Setting<Boolean> CHECK_DEPENDENCIES = Setting.flag(
            "check_table_dependencies", true, "Refuse to drop a table that a materialized view writes to.");

    static final List<Setting<?>> ALL = List.of(CHECK_DEPENDENCIES);

    private DdlSettings() {}
}
