package io.shardgate.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ShardgateException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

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
