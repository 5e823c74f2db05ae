package io.shardgate.settings;

import io.shardgate.error.ErrorCode;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The settings that may be named in one context, such as a statement or a kind of table. */
public final class SettingRegistry {
    private final String context;
    private final SortedMap<String, Setting<?>> byName = new TreeMap<>();

    /** @param context ends the message for an unknown name, as in "Unknown setting 'x' for a MergeTree table" */
    SettingRegistry(String context, List<Setting<?>> settings, Map<String, Setting<?>> aliases) {
        this.context = context;
        settings.forEach(setting -> byName.put(setting.name(), setting));
        byName.putAll(aliases);
    }

    public Settings defaults() {
        return new Settings(this, Map.of());
    }

    /** Maps every name, including the aliases, to its setting. */
    public SortedMap<String, Setting<?>> byName() {
        return Collections.unmodifiableSortedMap(byName);
    }

    Setting<?> find(String name) {
        Setting<?> setting = byName.get(name);
        if (setting == null) {
            throw ErrorCode.UNKNOWN_SETTING.exception("Unknown setting '" + name + "' " + context);
        }
        return setting;
    }
}
