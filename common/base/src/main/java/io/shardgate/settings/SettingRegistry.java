package io.shardgate.settings;

import io.shardgate.error.ErrorCode;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The settings that are known in one place, such as in a statement or on a kind of table. */
public final class SettingRegistry {
    private final String subject;
    private final SortedMap<String, Setting<?>> byName = new TreeMap<>();

    /** @param subject what the settings are of, as the end of "Unknown setting x …" */
    public SettingRegistry(String subject, List<Setting<?>> settings, Map<String, Setting<?>> aliases) {
        this.subject = subject;
        settings.forEach(setting -> byName.put(setting.name(), setting));
        byName.putAll(aliases);
    }

    public Settings defaults() {
        return new Settings(this, Map.of());
    }

    /** Every name, aliases too, with its setting. */
    public SortedMap<String, Setting<?>> byName() {
        return Collections.unmodifiableSortedMap(byName);
    }

    Setting<?> named(String name) {
        Setting<?> setting = byName.get(name);
        if (setting == null) {
            throw ErrorCode.UNKNOWN_SETTING.exception("Unknown setting '" + name + "' " + subject);
        }
        return setting;
    }
}
