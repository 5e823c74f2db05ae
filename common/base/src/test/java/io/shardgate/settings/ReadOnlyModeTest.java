package io.shardgate.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadOnlyModeTest {
    @ParameterizedTest
    @CsvSource({
        "0, readonly, 1",
        "1, readonly, 1",
        "1, max_block_size, 65409",
        "2, max_block_size, 10",
        "2, readonly, 2"
    })
    void allows(String level, String name, String value) {
        Settings changed = ReadOnlyMode.change(at(level), Map.of(name, value));

        assertThat(changed.text(StatementSettings.REGISTRY.find(name).orElseThrow()))
                .isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource({"1, readonly, 0", "1, readonly, 2", "1, max_block_size, 10", "1, max_threads, 1", "2, readonly, 1"})
    void forbids(String level, String name, String value) {
        assertThatThrownBy(() -> ReadOnlyMode.change(at(level), Map.of(name, value)))
                .hasMessageStartingWith("Setting " + name + " cannot be changed while readonly is " + level);
    }

    @Test
    void cannotBeLeftByAReset() {
        assertThatThrownBy(() -> ReadOnlyMode.change(at("2"), Map.of("readonly", Settings.DEFAULT)))
                .hasMessageContaining("cannot be changed");
    }

    @Test
    void doesNotBindTheSettingsThatComeWithIt() {
        Settings changed = ReadOnlyMode.change(at("0"), Map.of("readonly", "1", "max_block_size", "10"));

        assertThat(changed.get(SelectSettings.MAX_BLOCK_SIZE)).isEqualTo(10);
        assertThatThrownBy(() -> ReadOnlyMode.checkWritable(changed)).hasMessageContaining("readonly is 1");
    }

    @Test
    void aGetRequestKeepsAStricterLevel() {
        assertThat(ReadOnlyMode.atLeastReadOnly(at("0")).get(ReadOnlyMode.READONLY))
                .isEqualTo(2);
        assertThat(ReadOnlyMode.atLeastReadOnly(at("1")).get(ReadOnlyMode.READONLY))
                .isEqualTo(1);
    }

    private static Settings at(String level) {
        return StatementSettings.DEFAULTS.with(Map.of("readonly", level));
    }
}
