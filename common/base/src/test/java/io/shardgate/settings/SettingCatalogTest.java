package io.shardgate.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.SettingRegistry.Entry;
import io.shardgate.settings.SettingRegistry.Support;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingCatalogTest {
    @ParameterizedTest
    @CsvSource({"statement.txt, ", "merge-tree.txt, MergeTree", "distributed.txt, Distributed", "unsorted.txt, Memory"})
    void listsEachNameOnceAndNoneThatWorks(String catalog, String engine) {
        SettingRegistry registry = engine == null ? StatementSettings.REGISTRY : TableSettings.ofEngine(engine);
        List<String> listed =
                SettingCatalog.read(catalog).stream().map(Entry::name).sorted().toList();

        assertThat(listed)
                .isEqualTo(registry.entries().stream()
                        .filter(entry -> entry.support() != Support.WORKS)
                        .map(Entry::name)
                        .toList());
    }

    @Test
    void everySettingTakesTheValueThatIsShownForIt() {
        Map<String, String> shown = new HashMap<>();
        StatementSettings.REGISTRY
                .entries()
                .forEach(entry -> shown.put(entry.name(), StatementSettings.DEFAULTS.text(entry.setting())));

        Settings settings = StatementSettings.DEFAULTS.with(shown);

        assertThat(StatementSettings.REGISTRY.entries())
                .allMatch(entry -> settings.text(entry.setting()).equals(shown.get(entry.name())));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "load_balancing=in_order",
                "log_comment={\"feature\":\"ingestion\"}",
                "join_algorithm=direct,parallel_hash,hash",
                "max_memory_usage=10Gi",
                "max_threads=auto",
                "max_partitions_to_read=-1",
                "max_bytes_ratio_before_external_sort=0.25",
                "allow_experimental_object_type=True",
                "insert_allow_materialized_columns=1",
                "http_headers_progress_interval_ms=",
                "input_format_json_read_numbers_as_strings=0",
                "flatten_nested=TRUE",
                "max_skip_unavailable_shards_ratio=0.0",
                "session_timezone=UTC",
                "session_timezone=",
                "SQL_tenant=7"
            })
    void acceptsWhatCannotChangeAResult(String assignment) {
        Settings settings = with(assignment);

        assertThat(InsertSettings.forShards(settings)).isEmpty();
        assertThat(settings.explicitValues(SelectSettings.FOR_SHARDS)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "session_timezone=Asia/Tokyo; only '' or UTC or Etc/UTC. A time without a zone is in UTC",
                "flatten_nested=false; only 1. A Nested column becomes",
                "additional_result_filter=x; Use FROM and WHERE",
                "read_overflow_mode=break; only throw",
                "compatibility=21.8; by name",
                "data_type_default_nullable=1; only 0"
            })
    void refusesWhatWouldChangeAResultAndSaysWhatHappensInstead(String assignment, String explanation) {
        assertThatThrownBy(() -> with(assignment))
                .hasMessageContaining(explanation)
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.NOT_IMPLEMENTED));
    }

    @Test
    void refusesAValueOfTheWrongKindAlthoughItWouldHaveNoEffect() {
        assertThatThrownBy(() -> with("max_threads=many")).hasMessageEndingWith("expected a number");
        assertThatThrownBy(() -> with("log_queries=2")).hasMessageEndingWith("expected 0 or 1");
    }

    @Test
    void namesTheNearestSettingOnlyIfOneIsNear() {
        assertThatThrownBy(() -> with("insert_deduplicaton_tokn=a"))
                .hasMessageEndingWith("The nearest is insert_deduplication_token");
        assertThatThrownBy(() -> with("colour=red")).hasMessageEndingWith("lists the known ones");
    }

    @Test
    void eachEngineHasItsOwnNames() {
        assertThat(TableSettings.ofEngine("ReplicatedSummingMergeTree").knows("ttl_only_drop_parts"))
                .isTrue();
        assertThat(TableSettings.ofEngine("Distributed").knows("ttl_only_drop_parts"))
                .isFalse();
        assertThat(TableSettings.ofEngine("MergeTree").knows("SQL_tenant")).isFalse();
        assertThatThrownBy(() -> TableSettings.ofEngine("Memory").defaults().with(Map.of("max_rows_to_keep", "10")))
                .hasMessageContaining("keeps all its rows");
    }

    private static Settings with(String assignment) {
        String[] nameAndValue = assignment.split("=", 2);
        return StatementSettings.DEFAULTS.with(Map.of(nameAndValue[0], nameAndValue[1]));
    }
}
