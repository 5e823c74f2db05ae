package io.shardgate.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.query.context.Relation;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each query must give the names, types and values, or the error, that ClickHouse 26.7 gave (with {@code
 * join_use_nulls=1}), wherever its tables are. In {@code recorded*.txt} a query is followed by its result.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RecordedQueriesTest {
    private static final String TABLE = "TABLE ";

    /** What picks among equal rows, or rounds differently in another order. */
    private static final Pattern UNDETERMINED =
            Pattern.compile("(?i)limit|offset|distinct on|any|arg|group\\w*array|var|stddev|/");

    private final Map<String, Map<String, Relation>> tablesByPlace = new TreeMap<>();
    private final List<List<String>> recordings = new ArrayList<>();
    private QueryFixture fixture;

    @BeforeAll
    void load(@TempDir Path folder) throws IOException {
        fixture = new QueryFixture(folder);
        read("recorded.txt");
        read("recorded-aggregates.txt");
        read("recorded-nested.txt");
        read("recorded-subcolumns.txt");
        read("recorded-lambdas.txt");
    }

    private void read(String resource) throws IOException {
        try (InputStream in = getClass().getResourceAsStream(resource)) {
            for (String entry : new String(in.readAllBytes(), UTF_8).split("\n\n", -1)) {
                if (entry.startsWith(TABLE)) {
                    String[] nameAndQuery = entry.substring(TABLE.length()).split(" ", 2);
                    addTable(nameAndQuery[0], fixture.query(nameAndQuery[1], Map.of()));
                } else {
                    recordings.add(entry.lines().toList());
                }
            }
        }
    }

    private void addTable(String name, Block rows) {
        Map.of("memory", new Relation.InMemory(rows), "parts", fixture.parts(rows, 1), "shards", fixture.sharded(rows))
                .forEach((place, table) -> tablesByPlace
                        .computeIfAbsent(place, first -> new HashMap<>())
                        .put(name, table));
    }

    @AfterAll
    void close() {
        fixture.close();
    }

    Stream<Arguments> recordings() {
        return recordings.stream().map(lines -> Arguments.of(lines.get(0), lines.subList(1, lines.size())));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("recordings")
    void answersAsClickHouseDoes(String query, List<String> expected) {
        tablesByPlace.forEach((place, tables) -> {
            try {
                assertThat(printed(fixture.query(query, tables)))
                        .as("%s in %s", query, place)
                        .isEqualTo(expected);
            } catch (ShardgateException failure) {
                assertThat(List.of("Code " + failure.code().number()))
                        .as("%s in %s: %s", query, place, failure.message())
                        .isEqualTo(expected);
            }
        });
    }

    /** DuckDB and the code for rows in memory must agree, and so must a query that is split over shards. */
    @Test
    void aDamagedQueryFailsWithACodeOrGivesTheSameRowsEverywhere() {
        SqlMutator mutator = new SqlMutator(
                1,
                recordings.stream()
                        .map(lines -> lines.get(0))
                        .filter(query -> !query.contains("numbers"))
                        .toList());
        int answered = 0;
        for (int round = 0; round < Integer.getInteger("fuzz.rounds", 1) * 1000; round++) {
            String query = mutator.next();
            Set<List<String>> answers = new HashSet<>();
            for (Map<String, Relation> tables : tablesByPlace.values()) {
                Throwable failure = catchThrowable(() -> answers.add(
                        printed(fixture.query(query, tables)).stream().sorted().toList()));
                if (failure != null) {
                    assertThat(ShardgateException.of(failure).kind())
                            .as("%s: %s", query, failure)
                            .isNotEqualTo(ErrorKind.INTERNAL);
                }
            }
            if (!UNDETERMINED.matcher(query).find()) {
                assertThat(answers).as(query).hasSizeLessThan(2);
            }
            answered += answers.isEmpty() ? 0 : 1;
        }
        assertThat(answered).isGreaterThan(100);
    }

    private static List<String> printed(Block result) {
        String names = result.fields().stream().map(Field::name).collect(joining("\t"));
        String types =
                result.fields().stream().map(field -> field.type().toString()).collect(joining("\t"));
        return Stream.concat(Stream.of(names, types), QueryFixture.lines(result).stream())
                .toList();
    }
}
