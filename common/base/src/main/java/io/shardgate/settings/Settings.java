package io.shardgate.settings;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An immutable set of validated setting values. A setting that was not given explicitly has its default. */
public final class Settings {
    /** Stands for SQL's keyword in {@code name = DEFAULT}, which differs from the string {@code 'DEFAULT'}. */
    public static final String DEFAULT = "\0DEFAULT";

    private final SettingRegistry registry;
    private final Map<String, Object> values;

    Settings(SettingRegistry registry, Map<String, Object> values) {
        this.registry = registry;
        this.values = values;
    }

    /** Returns a copy with the given changes. An unknown name or an invalid value is refused. */
    public Settings with(Map<String, String> changes) {
        if (changes.isEmpty()) {
            return this;
        }
        Map<String, Object> changed = new HashMap<>(values);
        changes.forEach((name, text) -> registry.find(name).ifPresent(setting -> {
            if (text.equals(DEFAULT)) {
                changed.remove(setting.name());
            } else {
                changed.put(setting.name(), setting.parse(text));
            }
        }));
        return new Settings(registry, changed);
    }

    @SuppressWarnings("unchecked") // A value was put there by its setting's own parser.
    public <T> T get(Setting<T> setting) {
        return (T) values.getOrDefault(setting.name(), setting.defaultValue());
    }

    public boolean isExplicit(Setting<?> setting) {
        return values.containsKey(setting.name());
    }

    /** The setting's value as ClickHouse prints it. */
    public String text(Setting<?> setting) {
        Object value = get(setting);
        if (value instanceof Boolean flag) {
            return flag ? "1" : "0";
        }
        return value instanceof Double number
                ? BigDecimal.valueOf(number).stripTrailingZeros().toPlainString()
                : value.toString();
    }

    /** All the settings that were given explicitly, in the order of their names. */
    public Map<String, String> explicitValues() {
        return explicitValues(values.keySet().stream()
                .<Setting<?>>flatMap(name -> registry.find(name).stream())
                .toList());
    }

    /** Those of the wanted settings that were given explicitly, in the form that {@link #with} reads. */
    public Map<String, String> explicitValues(List<Setting<?>> wanted) {
        Map<String, String> explicit = new TreeMap<>();
        for (Setting<?> setting : wanted) {
            if (isExplicit(setting)) {
                explicit.put(setting.name(), text(setting));
            }
        }
        return explicit;
    }
}
