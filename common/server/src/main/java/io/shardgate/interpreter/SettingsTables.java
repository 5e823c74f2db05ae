package io.shardgate.interpreter;

import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.settings.SettingRegistry;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.settings.TableSettings;
import java.util.Optional;

/** The system tables that list the settings. {@code system.settings} shows those of the query that reads it. */
final class SettingsTables {
    private SettingsTables() {}

    static Optional<SystemTable> find(String name, Settings current) {
        return switch (name) {
            case "settings" -> Optional.of(table(name, StatementSettings.REGISTRY, current));
            case "merge_tree_settings", "replicated_merge_tree_settings" ->
                Optional.of(table(name, TableSettings.OF_LOCAL_TABLES, TableSettings.OF_LOCAL_TABLES.defaults()));
            default -> Optional.empty();
        };
    }

    private static SystemTable table(String name, SettingRegistry registry, Settings values) {
        Settings defaults = registry.defaults();
        return SystemTable.of(name, registry::entries)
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
