package io.shardgate.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.ScriptReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SqlFuzzTest {
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 1) * 10_000;

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void damagedSqlIsRefusedWithACodeOrPrintsBack() throws IOException {
        List<String> samples = new ArrayList<>(ConformanceSyntaxTest.scripts());
        Files.readAllLines(Path.of("src/test/resources/io/shardgate/query/recorded.txt")).stream()
                .filter(line -> line.startsWith("SELECT") || line.startsWith("WITH"))
                .forEach(samples::add);
        SqlMutator mutator = new SqlMutator(
                1, samples.stream().filter(text -> !text.isBlank()).toList());
        int parsed = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String text = mutator.next();
            List<Statement> statements = new ArrayList<>();
            Throwable failure = catchThrowable(() -> {
                ScriptReader script = new ScriptReader(
                        new ByteArrayInputStream(text.getBytes(UTF_8)),
                        Map.of("p", "a`b"),
                        RequestLimits.DEFAULTS.statementBytes());
                while (script.hasNext()) {
                    statements.add(script.next());
                }
            });
            if (failure != null) {
                assertThat(ShardgateException.of(failure).kind())
                        .as("%s: %s", text, failure)
                        .isNotEqualTo(ErrorKind.INTERNAL);
            }
            assertThatCode(() -> statements.forEach(ConformanceSyntaxTest::assertPrintsBack))
                    .as(text)
                    .doesNotThrowAnyException();
            parsed += failure == null ? 1 : 0;
        }
        assertThat(parsed).isBetween(ROUNDS / 10, ROUNDS * 9 / 10);
    }
}
