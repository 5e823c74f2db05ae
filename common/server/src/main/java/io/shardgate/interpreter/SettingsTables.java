package io.shardgate.interpreter;

import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.settings.SettingRegistry;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.settings.TableSettings;
import java.util.List;

/** The system tables that list the settings. {@code system.settings} shows those of the query that reads it. */
final class SettingsTables {
    private SettingsTables() {}

    static List<SystemTable> of(Settings current) {
        SettingRegistry ofTables = TableSettings.OF_LOCAL_TABLES;
        return List.of(
                table("settings", StatementSettings.REGISTRY, current),
                table("merge_tree_settings", ofTables, ofTables.defaults()),
                table("replicated_merge_tree_settings", ofTables, ofTables.defaults()));
    }

    private static SystemTable table(String name, SettingRegistry registry, Settings values) {
        Settings defaults = registry.defaults();
        return SystemTable.of(name, registry::entries)
                .visibleToAll()
                .text("name", SettingRegistry.Entry::name)
                .text("value", entry -> values.text(entry.setting()))
                .text("description", entry -> entry.setting().description())
                .flag("readonly", entry -> !ReadOnlyMode.mayChange(values, entry.setting()))
                .flag("changed", entry -> values.isExplicit(entry.setting()))
                .text("default", entry -> defaults.text(entry.setting()))
                .text("support", entry -> entry.support().toString())
                .build();
    }
}
