package io.shardgate.local.check;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.local.Launcher;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckCommandTest {
    @TempDir
    Path folder;

    private int status;

    @Test
    void passesScriptsThatRunUnchangedInTheirOrder() throws IOException {
        List<String> report = check("\uFEFF" + """
                -- The database is made elsewhere; this comment has a semicolon.
                CREATE TABLE shop.orders ON CLUSTER default (id UInt64, note String DEFAULT 'a;b', lines Nested(sku String))
                ENGINE = ReplicatedMergeTree ORDER BY id SETTINGS ttl_only_drop_parts = 1;
                INSERT INTO shop.orders (id) VALUES (1), (2);
                USE shop
                """.replace("\n", "\r\n"), """
                CREATE TABLE skus ENGINE = Memory AS SELECT lines.sku AS sku FROM orders ARRAY JOIN lines;
                CREATE VIEW named AS SELECT sku FROM skus WHERE sku != '';
                SELECT count() FROM named;;
                """);

        assertThat(report).containsExactly("Statements that run unchanged: 6 of 6");
        assertThat(status).isZero();
    }

    @Test
    void listsEverythingThatOneTableLacksWithItsLine() throws IOException {
        List<String> report = check("""
                CREATE TABLE visits (
                    at DateTime,
                    ttl UInt32,
                    place Point,
                    note String DEFAULT concat(toString(ttl), noSuch(at),
                        norThis(at)) CODEC(ZSTD),
                    agent String TTL ttl,
                    kind Nullable(String),
                    value Variant(String, UInt8)
                ) ENGINE = MergeTree ORDER BY kind
                TTL at + INTERVAL 1 YEAR GROUP BY kind
                SETTINGS no_such_setting = 1,
                    allow_nullable_key = 1,
                    nor_this_one = 2;
                ALTER TABLE visits ADD COLUMN later UInt8 DEFAULT length(note) + ttl
                """);

        assertThat(report)
                .zipSatisfy(
                        List.of(
                                "0.sql:4: .*Point.*Tuple.*",
                                "0.sql:5: .*noSuch.*",
                                "0.sql:6: .*norThis.*",
                                "0.sql:7: The TTL ttl has the type UInt32.*",
                                "0.sql:9: .*Variant.*",
                                "0.sql:11: TTL with GROUP BY.*",
                                "0.sql:12: .*no_such_setting.*",
                                "0.sql:14: .*nor_this_one.*",
                                "Statements that run unchanged: 1 of 2"),
                        (line, pattern) -> assertThat(line).matches(pattern));
        assertThat(status).isOne();
    }

    @Test
    void looksPastTheFirstRefusalInAQueryAndInAnAlter() throws IOException {
        List<String> report = check("""
                CREATE TABLE t (k UInt8, v String) ENGINE = MergeTree ORDER BY k;
                CREATE MATERIALIZED VIEW v ENGINE = MergeTree ORDER BY k AS
                SELECT k, sum(k) OVER () AS running,
                    CAST(noSuch(v) AS Nullable(String)) AS other
                FROM t WHERE k IN (1, arrayJoin([2])) AND (norThis(k));
                ALTER TABLE t
                    ADD COLUMN a UInt8,
                    ADD COLUMN b Dynamic,
                    FREEZE PARTITION 1;
                SELECT a, b FROM t
                """);

        assertThat(report)
                .zipSatisfy(
                        List.of(
                                "0.sql:3: A window function.*",
                                "0.sql:4: .*noSuch.*",
                                "0.sql:5: .*norThis.*",
                                "0.sql:8: .*Dynamic.*",
                                "0.sql:9: .*FREEZE.*",
                                "Statements that run unchanged: 2 of 4"),
                        (line, pattern) -> assertThat(line).matches(pattern));
    }

    @Test
    void givesThePropertiesForAKafkaTableAndNamesAnUnknownClusterOnce() throws IOException {
        List<String> report = check("""
                CREATE TABLE queue ON CLUSTER eu (k UInt8)
                ENGINE = Kafka SETTINGS kafka_broker_list = 'broker:9092', kafka_topic_list = 'clicks', kafka_format = 'CSV';
                CREATE TABLE t ON CLUSTER eu (k UInt8) ENGINE = MergeTree ORDER BY k;
                CREATE TABLE d AS t ENGINE = Distributed('eu', default, t, k);
                CREATE MATERIALIZED VIEW v TO t AS SELECT k FROM queue
                """);

        assertThat(report)
                .zipSatisfy(
                        List.of(
                                "0.sql:1: .*shardgate.cluster.aliases.*",
                                "0.sql:2: .*shardgate.kafka.*clicks.*",
                                "Statements that run unchanged: 3 of 4"),
                        (line, pattern) -> assertThat(line).matches(pattern));
    }

    @Test
    void goesOnAfterASyntaxErrorAndSaysWhatMayFollowFromIt() throws IOException {
        List<String> report = check("""
                CREATE TABLE t (k UInt8) ENGINE = MergeTree ORDER BY k;
                CREATE TABLE u
                    WITH (k UInt8) ENGINE = MergeTree ORDER BY k;
                CREATE TABLE w AS u
                """);

        assertThat(report)
                .zipSatisfy(
                        List.of(
                                "0.sql:3: Syntax error.*",
                                "0.sql:4: .*u does not exist \\(this may follow from 0.sql:3\\)",
                                "Statements that run unchanged: 1 of 3"),
                        (line, pattern) -> assertThat(line).matches(pattern));
    }

    @Test
    void refusesAFileThatItCannotReadWithTheCause() throws IOException {
        assertThat(run(List.of(Files.writeString(folder.resolve("wide.sql"), "SELECT 1", UTF_16))))
                .containsExactly("shardgate: wide.sql is not UTF-8. Save it as UTF-8");
        assertThat(run(List.of(folder.resolve("gone.sql"))))
                .containsExactly("shardgate: There is no readable file gone.sql");
        assertThat(status).isOne();
    }

    private List<String> check(String... scripts) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String script : scripts) {
            files.add(Files.writeString(folder.resolve(files.size() + ".sql"), script));
        }
        return run(files);
    }

    private List<String> run(List<Path> files) {
        List<String> arguments = new ArrayList<>(List.of("check"));
        files.forEach(file -> arguments.add(file.toString()));
        StringWriter output = new StringWriter();
        PrintWriter printer = new PrintWriter(output);
        status = Launcher.commandLine().setOut(printer).setErr(printer).execute(arguments.toArray(String[]::new));
        return output.toString()
                .replace(folder + folder.getFileSystem().getSeparator(), "")
                .lines()
                .toList();
    }
}
