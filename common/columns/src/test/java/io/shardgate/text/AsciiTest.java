package io.shardgate.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AsciiTest {
    private static final String DIGITS = "908172635445362718";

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
