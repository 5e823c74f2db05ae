package io.shardgate.error;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class MisspellingsTest {
    private static final List<String> KNOWN = List.of("toStartOfDay", "toStartOfYear", "pi");

    @Test
    void namesTheNearestWhateverTheLetterCase() {
        assertThat(Misspellings.hint("TOSTARTOFDYA", KNOWN)).isEqualTo(". The nearest is toStartOfDay");
    }

    @Test
    void offersNothingThatIsFarForItsLength() {
        assertThat(Misspellings.hint("toStartOfEpoch", KNOWN)).isEmpty();
        assertThat(Misspellings.hint("f", KNOWN)).isEmpty();
    }
}
