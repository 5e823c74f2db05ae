package io.shardgate.gateway.clickhouse.proxy.scan;

import io.shardgate.auth.Permission;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Finds the settings under which a statement does more than its words say, and the permissions that they need. */
final class SettingScan {

    private static final String DIALECT = "dialect";

    /** A statement in another dialect may be anything. The other settings hold a table's name or a subquery. */
    private static final Map<String, Permission> NEEDED = Map.ofEntries(
            Map.entry(DIALECT, Permission.ADMINISTER),
            Map.entry("implicit_table_at_top_level", Permission.READ),
            Map.entry("additional_table_filters", Permission.READ),
            Map.entry("additional_result_filter", Permission.READ));

    private SettingScan() {}

    static Stream<Permission> ofRequest(Map<String, String> settings) {
        return neededFor(settings.entrySet().stream()
                .filter(setting -> !setting.equals(Map.entry(DIALECT, "clickhouse")))
                .map(Map.Entry::getKey));
    }

    /** The check is made at the {@code SET}, whose session belongs to one user. Any value counts. */
    static Stream<Permission> ofSet(Tokens tokens) {
        return neededFor(tokens.indexes()
                .filter(at -> tokens.has(0, "SET") && tokens.has(at + 1, "="))
                .mapToObj(at -> tokens.get(at).text()));
    }

    private static Stream<Permission> neededFor(Stream<String> names) {
        return names.map(NEEDED::get).filter(Objects::nonNull);
    }
}
