package io.shardgate.gateway.clickhouse.catalog;

import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.ast.TimeZoneNames;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What one server's system tables said at one time.
 *
 * @param settings the names of its settings
 * @param formats those of the input formats that delivery prefers which the server has
 * @param clusters the rows of {@code system.clusters} for the configured cluster and for those of Distributed tables
 * @param tables by database and name
 */
public record ServerCatalog(
        String version,
        String timeZone,
        Set<String> settings,
        Set<String> formats,
        Map<String, List<ClusterHost>> clusters,
        Map<String, Map<String, ServerTable>> tables) {

    private static final Pattern RELEASE = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\b.*");

    public Optional<ServerTable> table(TableName name) {
        return Optional.ofNullable(
                tables.getOrDefault(name.database(), Map.of()).get(name.table()));
    }

    public Stream<ServerTable> allTables() {
        return tables.values().stream().flatMap(database -> database.values().stream());
    }

    /** Where an insert into this local table stores rows. It is empty if the server has no such table. */
    public Optional<WritePath> writePathOf(TableName name) {
        return table(name).map(table -> WritePath.of(table, this));
    }

    /** Leaves out the settings that this server does not have, and would refuse. */
    public Map<String, String> supported(Map<String, String> wanted) {
        Map<String, String> supported = new TreeMap<>(wanted);
        supported.keySet().retainAll(settings);
        return supported;
    }

    /** Whether it has {@code insert_deduplication_token}. */
    public boolean hasTokens() {
        return isAtLeast(22, 2);
    }

    /** Whether it computes a default for the rows of a Native block that lack the column. */
    public boolean fillsSomeRows() {
        return isAtLeast(23, 3);
    }

    public ZoneId zone() {
        return zoneNamed(timeZone);
    }

    /** The zone, as {@link ZoneOffset#UTC} if it is UTC by any name. */
    public static ZoneId zoneNamed(String name) {
        ZoneId named = TimeZoneNames.named(name);
        return named.normalized().equals(ZoneOffset.UTC) ? ZoneOffset.UTC : named;
    }

    private boolean isAtLeast(int year, int month) {
        Matcher release = RELEASE.matcher(version);
        return release.matches()
                && Arrays.compare(
                                new int[] {Integer.parseInt(release.group(1)), Integer.parseInt(release.group(2))},
                                new int[] {year, month})
                        >= 0;
    }
}
