package io.shardgate.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AsciiTest {
    private static final String DIGITS = "908172635445362718";

    @Test
    void findsTheFirstCharacterOnlyWithinAnyRange() {
        String text = "ab]\\cdefghijk\\]lmnopqrstuvw\\";
        for (int from = 0; from <= text.length(); from++) {
            for (int to = from; to <= text.length(); to++) {
                int expected = text.substring(0, to).indexOf('\\', from);
                assertThat(Ascii.indexOf(text.getBytes(UTF_8), from, to, '\\')).isEqualTo(expected < 0 ? to : expected);
            }
        }
    }

    @Test
    void readsDigitsOfEveryLengthAndNoticesAnyOtherByteAtAnyPlace() {
        for (int length = 1; length <= DIGITS.length(); length++) {
            for (int at = 0; at < length; at++) {
                byte[] text = DIGITS.getBytes(UTF_8);
                for (int value = 0; value < 256; value++) {
                    text[at] = (byte) value;
                    assertThat(Ascii.parseDigits(text, 0, length))
                            .isEqualTo(Ascii.isDigit(value) ? Long.parseLong(new String(text, 0, length, UTF_8)) : -1);
                }
            }
        }
    }
}
