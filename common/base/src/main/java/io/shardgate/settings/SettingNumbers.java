package io.shardgate.settings;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the spellings of a number that ClickHouse takes in a setting: 1, true, 1.5, 1e6, 10M and 1Gi. */
final class SettingNumbers {
    private static final Pattern WHOLE = Pattern.compile("[0-9]+");
    private static final Pattern NUMBER = Pattern.compile(
            "([-+]?(?:[0-9]{1,40}(?:\\.[0-9]{0,40})?|\\.[0-9]{1,40})(?:[eE][-+]?[0-9]{1,2})?)(?:([kKMGT])(i?))?");
    private static final String SIZE_PREFIXES = "KMGT";

    private SettingNumbers() {}

    static boolean isWhole(String text) {
        return WHOLE.matcher(text).matches();
    }

    /** Returns the number without trailing zeros, or nothing if the text is not one. */
    static Optional<BigDecimal> read(String text) {
        if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
            return Optional.of(Boolean.parseBoolean(text) ? BigDecimal.ONE : BigDecimal.ZERO);
        }
        Matcher parts = NUMBER.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        BigDecimal number = new BigDecimal(parts.group(1));
        if (parts.group(2) != null) {
            int power = 1 + SIZE_PREFIXES.indexOf(parts.group(2).toUpperCase(Locale.ROOT));
            number = number.multiply(
                    BigDecimal.valueOf(parts.group(3).isEmpty() ? 1000 : 1024).pow(power));
        }
        return Optional.of(number.stripTrailingZeros());
    }
}
