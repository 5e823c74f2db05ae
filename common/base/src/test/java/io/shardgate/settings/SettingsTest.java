package io.shardgate.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ShardgateException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    @Test
    void anAliasSetsItsSettingAndExplicitValuesReadBack() {
        Settings settings = StatementSettings.DEFAULTS.with(
                Map.of("insert_distributed_sync", "TRUE", "max_execution_time", "1.50", "insert_quorum", "auto"));

        assertThat(settings.get(InsertSettings.FOREGROUND)).isTrue();
        assertThat(settings.isExplicit(InsertSettings.DEDUPLICATE)).isFalse();
        List<Setting<?>> wanted = List.of(
                InsertSettings.FOREGROUND,
                SelectSettings.MAX_EXECUTION_TIME,
                InsertSettings.QUORUM,
                InsertSettings.TOKEN);
        assertThat(settings.explicitValues(wanted))
                .isEqualTo(Map.of(
                        "distributed_foreground_insert", "1", "max_execution_time", "1.5", "insert_quorum", "auto"));
        assertThat(StatementSettings.DEFAULTS
                        .with(settings.explicitValues(wanted))
                        .explicitValues(wanted))
                .isEqualTo(settings.explicitValues(wanted));
    }

    @ParameterizedTest
    @CsvSource({"10, 10", "1e3, 1000", "2K, 2000", "1Mi, 1048576", "5.0, 5", "18446744073709551615, 999999999999999999"
    })
    void aCountIsReadInEverySpelling(String text, long expected) {
        assertThat(InsertSettings.MIN_BLOCK_BYTES.parse(text)).isEqualTo(expected);
    }

    @Test
    void theKeywordDefaultResetsASettingAndTheStringDoesNot() {
        Settings given = StatementSettings.DEFAULTS.with(Map.of("insert_deduplication_token", "DEFAULT"));
        Settings reset = given.with(Map.of("insert_deduplication_token", Settings.DEFAULT));

        assertThat(given.get(InsertSettings.TOKEN)).isEqualTo("DEFAULT");
        assertThat(reset.isExplicit(InsertSettings.TOKEN)).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "backward_compatible_choice, 1, 0, true",
        "backward_compatible_choice, 1, 1, false",
        "enable, 0, 1, true",
        "disable, 1, 0, false"
    })
    void deduplicateInsertOverridesTheOlderSettings(String mode, String older, String async, boolean expected) {
        Settings settings = StatementSettings.DEFAULTS.with(
                Map.of("deduplicate_insert", mode, "insert_deduplicate", older, "async_insert", async));

        assertThat(InsertSettings.deduplicates(settings)).isEqualTo(expected);
    }

    @Test
    void anUnknownNameOrAnInvalidValueIsRefused() {
        assertThatThrownBy(() -> TableSettings.OF_LOCAL_TABLES.defaults().with(Map.of("insert_quorum", "1")))
                .hasMessage("Unknown setting 'insert_quorum' for a MergeTree table");
        assertThatThrownBy(() -> StatementSettings.DEFAULTS.with(Map.of("max_block_size", "-1")))
                .hasMessage("Setting max_block_size cannot be '-1': expected a whole number, 0 or more");
    }

    @Test
    void aQuorumCountsTheWriterAndOneLargerThanTheShardIsNotRetried() {
        assertThat(InsertQuorum.parse("0").requiredCopies(3)).isEqualTo(1);
        assertThat(InsertQuorum.parse("auto").requiredCopies(3)).isEqualTo(2);
        assertThat(InsertQuorum.parse("auto").requiredCopies(4)).isEqualTo(3);
        assertThatThrownBy(() -> InsertQuorum.parse("4").checkPossible(3))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        error -> assertThat(error.isTransient()).isFalse());
    }
}
