package io.shardgate.e2e.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.local.client.BackupCommand;
import io.shardgate.local.client.LoadCommand;
import io.shardgate.local.client.SqlCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The commands, through a gateway in front of ClickHouse. */
@Tag("slow")
class CommandsToClickHouseTest {
    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    @Test
    void loadsAFileOfManyPartitionsOnceWhateverElseItsTableComputes(@TempDir Path bookmarks) {
        cluster.onEachServer("""
                CREATE TABLE events_local (id UInt32, at DateTime, day Date MATERIALIZED toDate(at),
                    root String MATERIALIZED soundex(toString(id)), INDEX i id TYPE minmax)
                ENGINE = MergeTree PARTITION BY day ORDER BY id SETTINGS\s""" + ClickHouseCluster.WINDOW);
        cluster.onEachServer(
                "CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, 0)");
        cluster.gateway().run("DROP TABLE IF EXISTS nothing");
        String rows = cluster.shard(1).run("SELECT number, toDateTime(number * 86400) FROM numbers(120) FORMAT CSV");

        for (String summary : List.of("120 rows stored", "120 rows already there")) {
            CommandResult load = run(
                    LoadCommand::new,
                    rows,
                    "--bookmarks=" + bookmarks,
                    "--format=CSV",
                    "--set=max_partitions_per_insert_block=100",
                    "events",
                    "-");
            assertThat(load.out()).as(load.err()).contains(summary);
        }
        assertThat(cluster.shard(1).count("events")).isEqualTo(120);
    }

    @Test
    void runsAScriptWhoseLastInsertReadsStandardInput() {
        cluster.createTables("events", "id UInt32", "id");
        CommandResult script = run(
                SqlCommand::new,
                "1\n2\n",
                "--format=CSV",
                "CREATE FUNCTION IF NOT EXISTS twice AS x -> 2 * x; SELECT twice(4); SET distributed_foreground_insert = 1; INSERT INTO events FORMAT CSV");
        assertThat(script).isEqualTo(new CommandResult(0, "8\n", "2 rows stored\n"));

        CommandResult failed = run(SqlCommand::new, "", "SELECT 1; CREATE TABLE bad (a UInt8 CODEC(Nope)) ORDER BY a");
        assertThat(failed.err()).startsWith("Error 432: Statement 2 failed").doesNotContain("version");
    }

    @Test
    void storesAParquetFileOnceWhetherItIsLoadedOrPostedTwice(@TempDir Path folder) throws IOException {
        cluster.createTables("events", "id UInt32, tags Array(String), note String DEFAULT 'none'", "id");
        String query = "SELECT number + %d AS id, [toString(id)] AS tags FROM numbers(10) FORMAT Parquet";
        Path file = folder.resolve("rows.parquet");
        Files.writeString(file, cluster.gateway().runForBytes(query.formatted(0)), ISO_8859_1);
        byte[] body = cluster.gateway().runForBytes(query.formatted(10)).getBytes(ISO_8859_1);

        for (int tries = 0; tries < 2; tries++) {
            assertThat(run(LoadCommand::new, "", "--bookmarks=" + folder, "events", file.toString())
                            .err())
                    .isEmpty();
            cluster.gateway().inForeground().insert("events", "Parquet", body);
        }

        assertThat(cluster.gateway()
                        .run("SELECT count(), countIf(tags = [toString(id)] AND note = 'none') FROM events"))
                .isEqualTo("20\t20");
    }

    @Test
    void leavesBackupsToClickHouse(@TempDir Path folder) {
        CommandResult backup = run(BackupCommand::new, "", cluster.database(), folder.toString());

        assertThat(backup.err()).startsWith("Error 48: ").contains("ClickHouse's own BACKUP");
    }

    private CommandResult run(CommandResult.Command command, String input, String... more) {
        Stream<String> usual =
                Stream.of("--url=" + cluster.gateway().server().get(), "--database=" + cluster.database());
        return CommandResult.run(
                command, input, Stream.concat(usual, Stream.of(more)).toArray());
    }
}
