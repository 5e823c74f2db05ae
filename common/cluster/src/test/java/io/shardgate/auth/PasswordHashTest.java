package io.shardgate.auth;

import static org.assertj.core.api.Assertions.assertThat;

import at.favre.lib.crypto.bcrypt.BCrypt;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class PasswordHashTest {
    private static final String LONGEST = "p".repeat(71);

    /** The salt is all zeros, which bcrypt writes as 22 dots. */
    private static final String HASH = new String(
            BCrypt.withDefaults().hash(4, new byte[16], LONGEST.getBytes(StandardCharsets.UTF_8)),
            StandardCharsets.UTF_8);

    @Test
    void matchesOnlyTheWholePassword() {
        PasswordHash hash = PasswordHash.parse(HASH).orElseThrow();

        assertThat(hash.matches(LONGEST)).isTrue();
        assertThat(hash.matches(LONGEST.substring(1))).isFalse();
        assertThat(hash.matches(LONGEST + "p")).isFalse();
    }

    @Test
    void ignoresTheUnusedBitsOfTheSalt() {
        String withUnusedBit = HASH.replace(".".repeat(22), ".".repeat(21) + "/");

        assertThat(withUnusedBit).isNotEqualTo(HASH);
        assertThat(PasswordHash.parse(withUnusedBit).orElseThrow().matches(LONGEST))
                .isTrue();
    }
}
