package io.shardgate.settings;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.Misspellings;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The settings that may be named in one context, such as a statement or a kind of table. */
public final class SettingRegistry {

    private final String context;
    private final String customPrefix;
    private final SortedMap<String, Entry> byName = new TreeMap<>();

    /** What comes of giving a setting. */
    public enum Support {
        WORKS,
        /** Any value is accepted, since none can change what is stored or returned. */
        NO_EFFECT,
        /** A value is accepted only if it asks for what Shardgate does anyway. */
        FIXED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** @param name the setting's own name, or an alias */
    public record Entry(String name, Setting<?> setting, Support support) {}

    /**
     * @param context ends the message for an unknown name, as in "Unknown setting 'x' for a MergeTree table"
     * @param catalog the resource that lists ClickHouse's other settings. A working setting hides its line there
     * @param customPrefix what the names of users' own settings start with, or an empty string if there are none
     */
    SettingRegistry(
            String context,
            List<Setting<?>> working,
            Map<String, Setting<?>> aliases,
            String catalog,
            String customPrefix) {
        this.context = context;
        this.customPrefix = customPrefix;
        SettingCatalog.read(catalog).forEach(entry -> byName.put(entry.name(), entry));
        working.forEach(setting -> addWorking(setting.name(), setting));
        aliases.forEach(this::addWorking);
    }

    public Settings defaults() {
        return new Settings(this, Map.of());
    }

    /** Every name, including the aliases, in alphabetical order. */
    public Collection<Entry> entries() {
        return Collections.unmodifiableCollection(byName.values());
    }

    public boolean knows(String name) {
        return byName.containsKey(name) || (!customPrefix.isEmpty() && name.startsWith(customPrefix));
    }

    /** Returns nothing for a user's own setting, which no statement can read here. An unknown name is refused. */
    Optional<Setting<?>> find(String name) {
        if (!knows(name)) {
            throw ErrorCode.UNKNOWN_SETTING.exception(
                    "Unknown setting '" + name + "' " + context + Misspellings.hint(name, byName.keySet()));
        }
        return Optional.ofNullable(byName.get(name)).map(Entry::setting);
    }

    private void addWorking(String name, Setting<?> setting) {
        byName.put(name, new Entry(name, setting, Support.WORKS));
    }
}
