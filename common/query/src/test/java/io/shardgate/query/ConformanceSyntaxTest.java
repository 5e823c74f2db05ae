package io.shardgate.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.ScriptReader;
import io.shardgate.sql.parser.SqlParser;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Every statement of the conformance cases parses, and what is stored of it prints back to the same tree. */
class ConformanceSyntaxTest {
    static List<String> scripts() throws IOException {
        Set<String> scripts = new LinkedHashSet<>();
        try (Stream<Path> files = Files.list(Path.of("..", "..", "conformance", "cases"))) {
            for (Path file : files.sorted().toList()) {
                for (String line : Files.readAllLines(file)) {
                    for (JsonNode step : JsonMapper.shared().readTree(line).get("steps")) {
                        if (!Set.of(48, 50, 62).contains(step.path("error").asInt(0))) {
                            scripts.add(step.get("sql").asString().replace("{db}", "db"));
                        }
                    }
                }
            }
        }
        return List.copyOf(scripts);
    }

    @Test
    void everyStatementParsesAndPrintsBack() throws IOException {
        List<String> scripts = scripts();
        assertThat(scripts).hasSizeGreaterThan(100);
        for (String text : scripts) {
            ScriptReader script = new ScriptReader(
                    new ByteArrayInputStream(text.getBytes(UTF_8)), Map.of(), RequestLimits.DEFAULTS.statementBytes());
            while (script.hasNext()) {
                assertPrintsBack(script.next());
            }
        }
    }

    static void assertPrintsBack(Statement statement) {
        if (statement instanceof Statement.Query query) {
            assertThat(SqlParser.select(SqlPrinter.print(query.select()))).isEqualTo(query.select());
        } else if (statement instanceof Statement.CreateView view) {
            assertThat(SqlParser.select(SqlPrinter.print(view.select()))).isEqualTo(view.select());
        } else if (statement instanceof Statement.CreateTable table) {
            for (ColumnDefinition column : table.columns()) {
                assertThat(createTable("(" + SqlPrinter.print(column) + ")").columns())
                        .containsExactly(column);
            }
            if (table.storage() != null) {
                assertThat(createTable(SqlPrinter.print(table.storage())).storage())
                        .isEqualTo(table.storage());
            }
        }
    }

    private static Statement.CreateTable createTable(String clauses) {
        return (Statement.CreateTable) SqlParser.statement("CREATE TABLE t " + clauses);
    }
}
