package io.shardgate.function.expression;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.function.scalar.StandardFunctions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks expressions against the types and values that ClickHouse gave for them. */
class FunctionVectorsTest {
    private static final String HASHES = "../../conformance/hash-vectors.tsv";
    private static final String FUNCTIONS = "src/test/resources/io/shardgate/function/expression/vectors.tsv";

    private static final String ARRAYS = "src/test/resources/io/shardgate/function/expression/array-vectors.tsv";
    private static final String TYPES = "src/test/resources/io/shardgate/function/expression/type-vectors.tsv";

    @Test
    void everyFunctionThatCanHaveAVectorHasOne() throws IOException {
        Set<String> called = mainNames(
                Files.readString(Path.of(HASHES))
                        + Files.readString(Path.of(FUNCTIONS))
                        + Files.readString(Path.of(ARRAYS))
                        + Files.readString(Path.of(TYPES)),
                "(\\w+)\\(");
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
                        .map(name -> name.replaceFirst("^((?:to|parse).*)Or(Zero|Null)$", "$1")))
                .allMatch(listed::contains);
    }

    private static Set<String> mainNames(String text, String pattern) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> CompiledExpression.canonicalFunctionName(match.group(1)))
                .collect(toSet());
    }

    @ParameterizedTest
    @ValueSource(strings = {HASHES, FUNCTIONS, ARRAYS, TYPES})
    void everyExpressionGivesWhatClickHouseGave(String file) throws IOException {
        List<String> lines = Files.readAllLines(Path.of(file));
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
