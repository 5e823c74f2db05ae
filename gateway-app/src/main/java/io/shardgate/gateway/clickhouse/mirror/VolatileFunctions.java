package io.shardgate.gateway.clickhouse.mirror;

import io.shardgate.gateway.clickhouse.catalog.SqlText;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Knows the functions that read the clock or draw random numbers, also those that the gateway cannot compute. */
final class VolatileFunctions {
    private static final Pattern BUILT_IN = Pattern.compile("(?i)now(InBlock)?(64)?|today|yesterday|curdate"
            + "|current_?(date|timestamp)|localtime(stamp)?|utc_?timestamp|uptime|initial_?query_?start_?time"
            + "|rand.*|generate(UUID.*|ULID|SnowflakeID|SerialID)|dateTimeToUUIDv7|fuzzBits"
            + "|array(Partial)?Shuffle|arrayRandomSample");

    private final Set<String> userDefined = new HashSet<>();

    /** @param definitions the {@code CREATE FUNCTION} statement of each SQL function, by its name */
    VolatileFunctions(Map<String, String> definitions) {
        for (int known = -1; known < userDefined.size(); ) {
            known = userDefined.size();
            definitions.forEach((name, sql) -> {
                if (areCalledBy(SqlText.of(sql))) {
                    userDefined.add(name);
                }
            });
        }
    }

    boolean areCalledBy(SqlText expression) {
        return expression.functions().stream()
                .anyMatch(name ->
                        userDefined.contains(name) || BUILT_IN.matcher(name).matches());
    }
}
