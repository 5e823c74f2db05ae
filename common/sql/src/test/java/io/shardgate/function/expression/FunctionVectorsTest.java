package io.shardgate.function.expression;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.function.scalar.StandardFunctions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks expressions against the types and values that ClickHouse gave for them. */
class FunctionVectorsTest {
    /** Each line has an expression, and then its type and its value, or ! and the code of its error. */
    static List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("src/test/resources/io/shardgate/function/expression"))) {
            return Stream.concat(Stream.of(Path.of("../../conformance/hash-vectors.tsv")), files.sorted())
                    .toList();
        }
    }

    @Test
    void everyFunctionThatCanHaveAVectorHasOne() throws IOException {
        Set<String> called = new HashSet<>();
        for (Path file : files()) {
            called.addAll(mainNames(Files.readString(file), "(\\w+)\\("));
        }
        assertThat(StandardFunctions.REGISTRY.names().stream()
                        .map(CompiledExpression::canonicalFunctionName)
                        .filter(name -> !called.contains(name)))
                .allMatch(name -> name.matches("now.*|today|yesterday|rand.*|generateUUID.*|toBoolOr.*"));
    }

    @Test
    void theManualListsEveryFunction() throws IOException {
        Set<String> listed = mainNames(Files.readString(Path.of("../../docs/functions.md")), "`(\\w+)[`(]");
        assertThat(StandardFunctions.REGISTRY.names().stream()
                        .map(CompiledExpression::canonicalFunctionName)
                        .map(name -> name.replaceFirst("^((?:to|parse).*)Or(Zero|Null|Default)$", "$1")))
                .allMatch(name -> listed.contains(name.replaceFirst("^(JSON.*)CaseInsensitive$", "$1")));
    }

    private static Set<String> mainNames(String text, String pattern) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> CompiledExpression.canonicalFunctionName(match.group(1)))
                .collect(toSet());
    }

    @ParameterizedTest
    @MethodSource("files")
    void everyExpressionGivesWhatClickHouseGave(Path file) throws IOException {
        List<String> lines = Files.readAllLines(file);
        assertThat(lines).hasSizeGreaterThan(100);
        List<String> mismatches = new ArrayList<>();
        for (String line : lines.subList(1, lines.size())) {
            String expression = line.substring(0, line.indexOf('\t'));
            String outcome = TestExpressions.outcome(expression);
            if (!line.equals(expression + "\t" + outcome)) {
                mismatches.add("\n" + line + "\tbut here: " + outcome);
            }
        }
        assertThat(mismatches).isEmpty();
    }
}
