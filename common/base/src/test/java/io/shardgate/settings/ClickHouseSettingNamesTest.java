package io.shardgate.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.settings.SettingRegistry.Entry;
import io.shardgate.settings.SettingRegistry.Support;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Compares the settings with those of the ClickHouse 26.7 at the URL in the system property {@code clickhouse.url}. */
@EnabledIfSystemProperty(named = "clickhouse.url", matches = ".+")
class ClickHouseSettingNamesTest {
    /** ClickHouse takes the first two without listing them. The third is Shardgate's own. */
    private static final Set<String> UNLISTED =
            Set.of("profile", "wait_end_of_query", FormatSettings.ALLOW_INVALID_UTF8.name());

    @BeforeAll
    static void checkVersion() throws Exception {
        assertThat(query("SELECT version()").get(0)).startsWith("26.7.");
    }

    @Test
    void statementsHaveClickHousesNames() throws Exception {
        Set<String> expected = new TreeSet<>(query("SELECT name FROM system.settings"));
        expected.addAll(UNLISTED);

        assertThat(namesIn(StatementSettings.REGISTRY)).hasSameElementsAs(expected);
    }

    @Test
    void mergeTreeTablesHaveClickHousesNames() throws Exception {
        assertThat(namesIn(TableSettings.OF_LOCAL_TABLES))
                .hasSameElementsAs(query("SELECT name FROM system.merge_tree_settings"));
    }

    @Test
    void aSettingWithoutEffectTakesClickHousesDefault() throws Exception {
        checkDefaults(StatementSettings.REGISTRY, "system.settings");
        checkDefaults(TableSettings.OF_LOCAL_TABLES, "system.merge_tree_settings");
    }

    private static void checkDefaults(SettingRegistry registry, String table) throws Exception {
        List<String> withoutEffect = registry.entries().stream()
                .filter(entry -> entry.support() == Support.NO_EFFECT)
                .map(Entry::name)
                .toList();
        for (String row : query("SELECT name, default FROM " + table)) {
            String[] cells = row.split("\t", 2);
            if (withoutEffect.contains(cells[0])) {
                assertThat(registry.defaults()
                                .with(Map.of(cells[0], cells[1]))
                                .isExplicit(registry.find(cells[0]).orElseThrow()))
                        .isTrue();
            }
        }
    }

    private static List<String> namesIn(SettingRegistry registry) {
        return registry.entries().stream().map(Entry::name).toList();
    }

    private static List<String> query(String sql) throws IOException, InterruptedException {
        HttpResponse<String> response = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(System.getProperty("clickhouse.url")))
                                .version(HttpClient.Version.HTTP_1_1)
                                .POST(HttpRequest.BodyPublishers.ofString(sql))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body().lines().toList();
    }
}
