package io.shardgate.function.scalar.string;

import static io.shardgate.function.expression.TestExpressions.outcome;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Compares the functions with the JDK's codec. */
class Base64FunctionsTest {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private final Random random = new Random(1);

    @Test
    void encodesAndDecodesBytesOfAnyLength() {
        for (int length = 0; length < 100; length++) {
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);
            String hex = HEX.formatHex(bytes);
            String standard = Base64.getEncoder().encodeToString(bytes);
            String forUrls = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
            assertThat(outcome("base64Encode(unhex('" + hex + "'))")).isEqualTo("String\t" + standard);
            assertThat(outcome("base64URLEncode(unhex('" + hex + "'))")).isEqualTo("String\t" + forUrls);
            assertThat(outcome("hex(base64Decode('" + standard + "'))")).isEqualTo("String\t" + hex);
            assertThat(outcome("hex(base64URLDecode('" + forUrls + "'))")).isEqualTo("String\t" + hex);
        }
    }

    @Test
    void malformedTextFailsOrLeavesNothing() {
        String characters = "AYz9+/Qb===-_ é";
        for (int round = 0; round < 500; round++) {
            StringBuilder built = new StringBuilder();
            random.ints(random.nextInt(9), 0, characters.length()).forEach(at -> built.append(characters.charAt(at)));
            String text = built.toString();
            assertThat(outcome("hex(base64Decode('" + text + "'))")).as(text).isEqualTo(decoded(text, "!117"));
            assertThat(outcome("hex(tryBase64URLDecode('" + text + "'))"))
                    .as(text)
                    .isEqualTo(decoded(text.replace('-', '+').replace('_', '/'), "String\t"));
        }
    }

    private static String decoded(String text, String otherwise) {
        try {
            return "String\t" + HEX.formatHex(Base64.getDecoder().decode(text.replace(" ", "")));
        } catch (IllegalArgumentException notBase64) {
            return otherwise;
        }
    }
}
