package io.shardgate.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the manual's SQL examples, and compares each with the output that is printed below it. */
class ManualTest {
    private static final Pattern EXAMPLE = Pattern.compile("```sql\n([^`]*)```\n\n```text\n([^`]*)\n```");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "getting-started",
                "tables",
                "columns",
                "engines",
                "deduplication",
                "views",
                "queue",
                "partitions",
                "mutations",
                "stored-data",
                "query-log",
                "system-tables",
                "settings"
            })
    void givesWhatItPrints(String page) throws IOException {
        List<MatchResult> examples = EXAMPLE.matcher(Files.readString(Path.of("..", "docs", page + ".md")))
                .results()
                .toList();

        assertThat(examples).isNotEmpty();
        for (MatchResult example : examples) {
            assertThat(cluster.gateway().run(example.group(1).replace("analytics", "{db}")))
                    .as(example.group(1))
                    .isEqualTo(example.group(2));
        }
    }
}
