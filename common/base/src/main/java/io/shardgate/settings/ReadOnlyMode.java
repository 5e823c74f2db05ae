package io.shardgate.settings;

import io.shardgate.error.ErrorCode;
import java.util.Map;
import java.util.Optional;

/**
 * The setting {@code readonly}, with ClickHouse's rules. At 1 a client can neither write nor change a setting. At 2 it
 * can change the other settings. Once it is above 0, it cannot be changed itself.
 */
public final class ReadOnlyMode {
    public static final Setting<Long> READONLY =
            Setting.count("readonly", 0, "1: only read, and change no setting. 2: only read.");

    private ReadOnlyMode() {}

    /** Returns settings that forbid writing, as those of a GET request do. */
    public static Settings atLeastReadOnly(Settings settings) {
        return settings.get(READONLY) == 0 ? settings.with(Map.of(READONLY.name(), "2")) : settings;
    }

    public static void checkWritable(Settings settings) {
        if (settings.get(READONLY) != 0) {
            throw ErrorCode.READONLY.exception("This statement writes, and readonly is " + settings.get(READONLY)
                    + ". Send it with POST, and without that setting");
        }
    }

    public static boolean mayChange(Settings current, Setting<?> setting) {
        long level = current.get(READONLY);
        return level == 0 || (level > 1 && !setting.name().equals(READONLY.name()));
    }

    /** Applies a client's changes. Giving a setting the value that it has already is no change. */
    public static Settings change(Settings current, Map<String, String> changes) {
        Settings changed = current.with(changes);
        for (String name : changes.keySet()) {
            Optional<Setting<?>> forbidden = StatementSettings.REGISTRY
                    .find(name)
                    .filter(setting -> !mayChange(current, setting))
                    .filter(setting -> !changed.get(setting).equals(current.get(setting)));
            if (forbidden.isPresent()) {
                throw ErrorCode.READONLY.exception(
                        "Setting " + name + " cannot be changed while readonly is " + current.get(READONLY)
                                + (current.get(READONLY) == 2 ? ", as it is in every GET request" : ""));
            }
        }
        return changed;
    }
}
