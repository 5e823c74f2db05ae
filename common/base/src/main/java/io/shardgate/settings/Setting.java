package io.shardgate.settings;

import io.shardgate.error.ErrorCode;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * The definition of one setting: its name, default, parser and description. {@link Settings} holds the values.
 *
 * @param parser reads a value, or throws an {@link IllegalArgumentException} whose message says what it expected
 */
public record Setting<T>(String name, T defaultValue, Function<String, T> parser, String description) {
    // Clients write the largest UInt64 for "no limit". These bounds mean the same, and leave room for arithmetic.
    private static final BigDecimal MAX_COUNT = new BigDecimal("999999999999999999");
    private static final BigDecimal MAX_NUMBER = new BigDecimal("999999999");

    public static Setting<Boolean> flag(String name, boolean defaultValue, String description) {
        return new Setting<>(name, defaultValue, Setting::parseFlag, description);
    }

    public static Setting<Long> count(String name, long defaultValue, String description) {
        return new Setting<>(name, defaultValue, Setting::parseCount, description);
    }

    public static Setting<Double> number(String name, double defaultValue, String description) {
        return new Setting<>(name, defaultValue, Setting::parseNumber, description);
    }

    public static Setting<String> text(String name, String defaultValue, String description) {
        return new Setting<>(name, defaultValue, text -> text, description);
    }

    /** A setting whose value is one of the given words. The first is the default. */
    public static Setting<String> choice(String name, List<String> choices, String description) {
        Function<String, String> parser = text -> {
            if (!choices.contains(text)) {
                throw new IllegalArgumentException("one of " + String.join(", ", choices));
            }
            return text;
        };
        return new Setting<>(name, choices.get(0), parser, description);
    }

    public T parse(String text) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException expected) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "Setting " + name + " cannot be '" + text + "': expected " + expected.getMessage(), expected);
        }
    }

    private static boolean parseFlag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "1", "true" -> true;
            case "0", "false" -> false;
            default -> throw new IllegalArgumentException("0 or 1");
        };
    }

    private static long parseCount(String text) {
        return SettingNumbers.read(text)
                .filter(number -> number.signum() >= 0 && number.scale() <= 0)
                .orElseThrow(() -> new IllegalArgumentException("a whole number, 0 or more"))
                .min(MAX_COUNT)
                .longValueExact();
    }

    private static double parseNumber(String text) {
        return SettingNumbers.read(text)
                .filter(number -> number.signum() >= 0)
                .orElseThrow(() -> new IllegalArgumentException("a number, 0 or more"))
                .min(MAX_NUMBER)
                .doubleValue();
    }
}
