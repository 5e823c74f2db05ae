package io.shardgate.query;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Seeded damage to SQL. Most changes swap a token for one of its kind, so that much of the result still parses. */
final class SqlMutator {
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|\\w+\\(|\\w+|\\S");
    private static final List<String> ODDITIES = List.of(
            "'",
            "`",
            "\"",
            "\\",
            "/*",
            "*/",
            "--",
            "#",
            ";",
            "{",
            "}",
            "{p:String}",
            "{p:Identifier}",
            "\0",
            "é",
            "\uD83D\uDE00",
            "0x",
            "1e999",
            "-0",
            "18446744073709551615",
            "99999999999999999999999",
            "''",
            "'\\x'",
            "NULL",
            "()",
            "[]",
            "*",
            "::",
            "\n");

    private final Random random;
    private final List<List<String>> texts;
    private final List<String> tokens;
    private final Map<String, List<String>> tokensByKind;

    SqlMutator(long seed, List<String> samples) {
        random = new Random(seed);
        texts = samples.stream()
                .map(text ->
                        TOKEN.matcher(text).results().map(MatchResult::group).toList())
                .toList();
        tokens = texts.stream().flatMap(List::stream).distinct().toList();
        tokensByKind = tokens.stream().collect(groupingBy(SqlMutator::kind));
    }

    String next() {
        List<String> text = new ArrayList<>(any(texts));
        for (int changes = 1 + random.nextInt(2); changes > 0 && !text.isEmpty(); changes--) {
            int at = random.nextInt(text.size());
            switch (random.nextInt(12)) {
                case 0 -> text.remove(at);
                case 1 -> text.add(at, any(tokens));
                case 2 -> text.set(at, any(ODDITIES));
                case 3 -> {
                    List<String> other = any(texts);
                    text.subList(at, text.size()).clear();
                    text.addAll(other.subList(random.nextInt(other.size()), other.size()));
                }
                default -> text.set(at, any(tokensByKind.getOrDefault(kind(text.get(at)), tokens)));
            }
        }
        return String.join(" ", text).replaceAll("([<>=!|:]) (?=[<>=|:])", "$1");
    }

    private static String kind(String token) {
        return Stream.of("\\w+\\(", "[a-z]{1,5}|\\d+|'.*'", "[A-Z]+", "[-+*/%<>=]")
                .filter(token::matches)
                .findFirst()
                .orElse(token);
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
