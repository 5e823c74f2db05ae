package io.shardgate.settings;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Checked values for some of a catalogue's settings. Immutable. */
public final class Settings {
    private final SettingRegistry registry;
    private final Map<String, Object> values;

    Settings(SettingRegistry registry, Map<String, Object> values) {
        this.registry = registry;
        this.values = values;
    }

    /** These settings with some changed. An unknown name or an unreadable value is refused. */
    public Settings with(Map<String, String> changes) {
        if (changes.isEmpty()) {
            return this;
        }
        Map<String, Object> changed = new HashMap<>(values);
        changes.forEach((name, text) -> {
            Setting<?> setting = registry.named(name);
            changed.put(setting.name(), setting.parse(text));
        });
        return new Settings(registry, changed);
    }

    @SuppressWarnings("unchecked") // A value was put there by its setting's own parser.
    public <T> T get(Setting<T> setting) {
        return (T) values.getOrDefault(setting.name(), setting.defaultValue());
    }

    public boolean isExplicit(Setting<?> setting) {
        return values.containsKey(setting.name());
    }

    /** The value as ClickHouse shows it. */
    public String text(Setting<?> setting) {
        Object value = get(setting);
        if (value instanceof Boolean flag) {
            return flag ? "1" : "0";
        }
        return value instanceof Double number
                ? BigDecimal.valueOf(number).stripTrailingZeros().toPlainString()
                : value.toString();
    }

    /** The settings that were given, in the form that {@link #with} reads. */
    public SortedMap<String, String> explicitValues() {
        SortedMap<String, String> given = new TreeMap<>();
        values.keySet().forEach(name -> given.put(name, text(registry.named(name))));
        return given;
    }

    /** As {@link #explicitValues()}, for some settings only. */
    public Map<String, String> explicitValues(List<Setting<?>> some) {
        Map<String, String> given = new TreeMap<>();
        for (Setting<?> setting : some) {
            if (isExplicit(setting)) {
                given.put(setting.name(), text(setting));
            }
        }
        return given;
    }
}
