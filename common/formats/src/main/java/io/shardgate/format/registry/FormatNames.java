package io.shardgate.format.registry;

import io.shardgate.error.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;

/** Looks up a format by its name or an alias, ignoring letter case. */
final class FormatNames<F> {
    private final String direction;
    private final Map<String, F> byLowerCaseName = new HashMap<>();
    private final StringJoiner known = new StringJoiner(", ");

    FormatNames(String direction, F[] formats, Function<F, List<String>> names) {
        this.direction = direction;
        for (F format : formats) {
            names.apply(format).forEach(name -> byLowerCaseName.put(name.toLowerCase(Locale.ROOT), format));
            known.add(names.apply(format).get(0));
        }
    }

    F find(String name) {
        F format = byLowerCaseName.get(name.toLowerCase(Locale.ROOT));
        if (format == null) {
            throw ErrorCode.UNKNOWN_FORMAT.exception(
                    "Unknown " + direction + " format '" + name + "'. Use one of " + known);
        }
        return format;
    }
}
