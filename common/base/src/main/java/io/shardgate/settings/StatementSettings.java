package io.shardgate.settings;

import java.util.List;
import java.util.stream.Stream;

/** The registry of all the settings that a URL, a {@code SETTINGS} clause or {@code SET} may name. */
public final class StatementSettings {
    public static final SettingRegistry REGISTRY = new SettingRegistry(
            "in a statement; system.settings lists the known ones",
            Stream.of(
                            InsertSettings.ALL,
                            SelectSettings.ALL,
                            MutationSettings.ALL,
                            FormatSettings.ALL,
                            DdlSettings.ALL,
                            LogSettings.ALL,
                            PartitionSettings.ALL,
                            List.<Setting<?>>of(ReadOnlyMode.READONLY))
                    .flatMap(List::stream)
                    .toList(),
            InsertSettings.ALIASES,
            "statement.txt",
            "SQL_");

    public static final Settings DEFAULTS = REGISTRY.defaults();

    private StatementSettings() {}
}
