package io.shardgate.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.client.SqlCommand;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SqlCommandTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private EventsTable events;
    private String input = "";

    @BeforeEach
    void createTable() {
        events = EventsTable.create(cluster.gateway(), "id UInt32, name String");
    }

    @Test
    void runsAScriptAndPrintsATable() {
        CommandResult run = sql(
                "--param=name=Oslo",
                "--set=distributed_foreground_insert=1",
                "INSERT INTO events VALUES (1, {name:String}); SELECT * FROM events");

        assertThat(run.status()).isZero();
        assertThat(run.err()).isEqualToIgnoringNewLines("1 row stored");
        assertThat(run.out()).isEqualTo("""
                           ┌─id─┬─name─┐
                        1. │  1 │ Oslo │
                           └────┴──────┘
                        """);
    }

    @Test
    void aFailureIsOneLine() {
        CommandResult run = sql("SELECT * FROM missing");

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).hasLineCount(1).startsWith("Error 60: ").contains("missing");
        assertThat(run.out()).isEmpty();
    }

    @Test
    void anInsertWithoutDataTakesItFromStandardInput() {
        input = "{\"id\":1,\"name\":\"Oslo\"}\n";
        assertThat(sql("INSERT INTO events FORMAT JSONEachRow").err()).isEqualToIgnoringNewLines("1 row queued");
        input = "2,Lima\n";
        assertThat(sql("SELECT 1; INSERT INTO events FORMAT CSV;\n").status()).isZero();
        input = "(3, 'Rome')";
        assertThat(sql("INSERT INTO events VALUES; ").status()).isZero();
        assertThat(sql("INSERT INTO events VALUES (4, 'Bern')").status()).isZero();

        assertThat(events.rows()).containsExactly("1\tOslo", "2\tLima", "3\tRome", "4\tBern");
    }

    private CommandResult sql(String... more) {
        Stream<String> usual = Stream.of("--url=" + events.url(), "--database=" + events.database());
        return CommandResult.run(
                SqlCommand::new, input, Stream.concat(usual, Stream.of(more)).toArray());
    }
}
