package io.shardgate.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads a list of the settings that ClickHouse has and that no code here looks at. A list has sections of two kinds:
 *
 * <pre>
 * [fixed] What Shardgate does, whatever the setting says.
 * name = the value that means just that | another such value
 *
 * [no effect] Why no value can change what is stored or returned.
 * name : flag, number, text or any
 * </pre>
 *
 * <p>The kind {@code any} is a flag or a number whose value is not checked. A section's sentence is shown to users, in {@code system.settings} and when a value is refused.
 */
final class SettingCatalog {
    private static final String FIXED = "[fixed] ";
    private static final String NO_EFFECT = "[no effect] ";
    private static final String EMPTY = "''";
    private static final Pattern ALTERNATIVES = Pattern.compile(" \\| ");

    private SettingCatalog() {}

    static List<SettingRegistry.Entry> read(String resource) {
        List<SettingRegistry.Entry> entries = new ArrayList<>();
        String section = "";
        for (String line : linesOf(resource)) {
            if (line.startsWith("[")) {
                section = line;
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                entries.add(entry(section, line));
            }
        }
        return entries;
    }

    private static SettingRegistry.Entry entry(String section, String line) {
        String[] words = line.split(" ", 3);
        String name = words[0];
        if (section.startsWith(FIXED) && words[1].equals("=")) {
            return new SettingRegistry.Entry(
                    name, fixed(name, words[2], section.substring(FIXED.length())), SettingRegistry.Support.FIXED);
        }
        if (section.startsWith(NO_EFFECT) && words[1].equals(":")) {
            return new SettingRegistry.Entry(
                    name,
                    withoutEffect(name, words[2], section.substring(NO_EFFECT.length())),
                    SettingRegistry.Support.NO_EFFECT);
        }
        throw new IllegalStateException("'" + line + "' does not fit its section, " + section);
    }

    private static Setting<String> fixed(String name, String alternatives, String behaviour) {
        List<String> values = Stream.of(ALTERNATIVES.split(alternatives, -1))
                .map(value -> value.equals(EMPTY) ? "" : value)
                .toList();
        return new Setting<>(
                name,
                values.get(0),
                text -> values.stream()
                        .filter(value -> means(text, value))
                        .findFirst()
                        .orElseThrow(() -> ErrorCode.NOT_IMPLEMENTED.exception("Setting " + name + " cannot be '" + text
                                + "' here, only " + alternatives.replace(" | ", " or ") + ". "
                                + behaviour.substring(0, behaviour.length() - 1))),
                behaviour);
    }

    private static boolean means(String text, String value) {
        return text.equals(value)
                || (SettingNumbers.isWhole(value)
                        && SettingNumbers.read(text)
                                .filter(number -> number.toPlainString().equals(value))
                                .isPresent());
    }

    private static Setting<?> withoutEffect(String name, String kind, String reason) {
        return switch (kind) {
            case "flag" -> Setting.flag(name, false, reason);
            case "number" -> new Setting<>(name, "0", SettingCatalog::anyNumber, reason);
            case "any" -> Setting.text(name, "0", reason);
            case "text" -> Setting.text(name, "", reason);
            default -> throw new IllegalStateException("Setting " + name + " has the unknown kind " + kind);
        };
    }

    private static String anyNumber(String text) {
        return text.startsWith("auto")
                ? text
                : SettingNumbers.read(text)
                        .orElseThrow(() -> new IllegalArgumentException("a number"))
                        .toPlainString();
    }

    private static List<String> linesOf(String resource) {
        try (InputStream in = requireNonNull(SettingCatalog.class.getResourceAsStream(resource), resource)) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
