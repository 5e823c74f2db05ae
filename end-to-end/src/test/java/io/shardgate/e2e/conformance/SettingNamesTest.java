package io.shardgate.e2e.conformance;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.ClickHouseServer;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.MutationSettings;
import io.shardgate.settings.SettingRegistry;
import io.shardgate.settings.SettingRegistry.Entry;
import io.shardgate.settings.SettingRegistry.Support;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.settings.TableSettings;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Compares the lists of settings with those of ClickHouse 26.7. */
@Tag("slow")
class SettingNamesTest {
    /** ClickHouse takes the first two without listing them. The others are Shardgate's own. */
    private static final Set<String> UNLISTED = Set.of(
            "profile",
            "wait_end_of_query",
            FormatSettings.ALLOW_INVALID_UTF8.name(),
            MutationSettings.ID.name(),
            MutationSettings.ACROSS_EPOCHS.name());

    @RegisterExtension
    static final ClickHouseServer SERVER = new ClickHouseServer();

    @Test
    void statementsHaveClickHousesNames() {
        Set<String> expected = new TreeSet<>(query("SELECT name FROM system.settings"));
        expected.addAll(UNLISTED);

        assertThat(namesIn(StatementSettings.REGISTRY)).hasSameElementsAs(expected);
    }

    @Test
    void mergeTreeTablesHaveClickHousesNames() {
        assertThat(namesIn(TableSettings.OF_LOCAL_TABLES))
                .hasSameElementsAs(query("SELECT name FROM system.merge_tree_settings"));
    }

    @Test
    void aSettingWithoutEffectTakesClickHousesDefault() {
        checkDefaults(StatementSettings.REGISTRY, "system.settings");
        checkDefaults(TableSettings.OF_LOCAL_TABLES, "system.merge_tree_settings");
    }

    private static void checkDefaults(SettingRegistry registry, String table) {
        Map<String, Entry> withoutEffect = registry.entries().stream()
                .filter(entry -> entry.support() == Support.NO_EFFECT)
                .collect(toMap(Entry::name, entry -> entry));
        for (String row : query("SELECT name, default FROM " + table)) {
            String[] cells = row.split("\t", 2);
            if (withoutEffect.containsKey(cells[0])) {
                Settings changed = registry.defaults().with(Map.of(cells[0], cells[1]));
                assertThat(changed.isExplicit(withoutEffect.get(cells[0]).setting()))
                        .isTrue();
            }
        }
    }

    private static List<String> namesIn(SettingRegistry registry) {
        return registry.entries().stream().map(Entry::name).toList();
    }

    private static List<String> query(String sql) {
        return SERVER.in("default").client().run(sql).lines().toList();
    }
}
