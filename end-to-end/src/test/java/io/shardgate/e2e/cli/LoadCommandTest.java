package io.shardgate.e2e.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.client.LoadCommand;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class LoadCommandTest {
    private static final List<String> ROWS =
            IntStream.range(0, 600).mapToObj(id -> id + "\tname " + id).toList();

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private EventsTable events;
    private byte[] input = {};
    private int chunkRows = 100;

    @TempDir
    private Path folder;

    private Path file;

    @BeforeEach
    void prepare() throws IOException {
        events = EventsTable.create(cluster.gateway(), "id UInt32, name String DEFAULT 'none'");
        file = Files.write(folder.resolve("rows.tsv"), ROWS);
    }

    @Test
    void aSecondRunStoresNothing() {
        CommandResult first = load(events.url(), "--progress", file);
        CommandResult second = load(events.url(), file);

        assertThat(first.out()).isEqualToIgnoringNewLines(file + ": 600 rows stored");
        assertThat(first.err()).contains("Loading", "100%  600 rows");
        assertThat(second.out()).isEqualToIgnoringNewLines(file + ": 0 rows stored; 600 rows already there");
        assertThat(events.rows()).isEqualTo(ROWS);
        assertThat(folder.resolve("bookmarks")).isEmptyDirectory();
    }

    @Test
    void resumesAfterAnInterruptionThoughEarlierChunksHaveLeftTheWindow() throws IOException {
        cluster.gateway().run("ALTER TABLE events_local MODIFY SETTING replicated_deduplication_window = 1");
        try (LossyProxy proxy = new LossyProxy(events.client(), 4)) {
            CommandResult interrupted = load(proxy.url(), "--retry-seconds=0", file);
            assertThat(interrupted.status()).isEqualTo(1);
            assertThat(interrupted.err()).contains("300 of 600 rows were acknowledged");
            assertThat(events.rows()).hasSize(400);

            CommandResult resumed = load(proxy.url(), file);
            assertThat(resumed.out()).contains("200 rows stored; 400 rows already there");
            assertThat(events.rows()).isEqualTo(ROWS);
        }
    }

    @Test
    void startsAgainIfTheTableWasEmptied() throws IOException {
        try (LossyProxy proxy = new LossyProxy(events.client(), 2)) {
            assertThat(load(proxy.url(), "--retry-seconds=0", file).status()).isEqualTo(1);
            cluster.gateway().run("TRUNCATE TABLE events_local");

            assertThat(load(proxy.url(), file).out()).contains("600 rows stored");
            assertThat(events.rows()).isEqualTo(ROWS);
        }
    }

    @Test
    void retriesAChunkWhoseAnswerWasLost() throws IOException {
        try (LossyProxy proxy = new LossyProxy(events.client(), 2, 3)) {
            assertThat(load(proxy.url(), file).status()).isZero();
            assertThat(proxy.inserts()).isEqualTo(8);
            assertThat(events.rows()).isEqualTo(ROWS);
        }
    }

    @Test
    void aBadRowInAnyFileSendsNothing() throws IOException {
        Path bad = Files.writeString(folder.resolve("bad.csv"), "1,a\n-2,b\n");

        CommandResult refused = load(events.url(), file, bad);

        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err()).contains("bad.csv", "Row 2, column id", "-2");
        assertThat(events.rows()).isEmpty();
    }

    @Test
    void readsCompressedFilesFillsDefaultsAndSaysWhatItSkipped() throws IOException {
        Path packed = folder.resolve("rows.jsonl.gz");
        try (OutputStream plain = new GZIPOutputStream(Files.newOutputStream(packed))) {
            plain.write("{\"id\":1,\"extra\":0}\n{\"id\":\"x\"}\n".getBytes(UTF_8));
        }

        CommandResult loaded = load(events.url(), "--set=input_format_allow_errors_num=1", packed);

        assertThat(loaded.out()).contains("1 row stored; 1 row skipped; fields without a column: extra");
        assertThat(loaded.err()).contains("skipped. Row 2, column id: Cannot read");
        assertThat(events.rows()).containsExactly("1\tnone");
    }

    @Test
    void takesStandardInputAsItWouldTheFile() throws IOException {
        input = Files.readAllBytes(file);

        assertThat(load(events.url(), "-").err()).contains("Give --format");
        assertThat(load(events.url(), "--format=TSV", "-").out()).contains("-: 600 rows stored");
        assertThat(load(events.url(), file).out()).contains("600 rows already there");
        assertThat(events.rows()).isEqualTo(ROWS);
    }

    @Test
    void resumesAParquetFileFromAPipe() throws IOException {
        input = parquetOf("SELECT number AS id, concat('name ', toString(id)) AS name FROM numbers(600)");
        Path parquet = Files.write(folder.resolve("rows.parquet"), input);
        try (LossyProxy proxy = new LossyProxy(events.client(), 4)) {
            assertThat(load(proxy.url(), "--retry-seconds=0", parquet).err()).contains("300 of 600 rows");

            assertThat(load(proxy.url(), "--format=Parquet", "-").out())
                    .contains("200 rows stored; 400 rows already there");
        }
        assertThat(events.rows()).isEqualTo(ROWS);
    }

    @Test
    void readsAParquetFileThatIsCompressedAsAWhole() throws IOException {
        Path packed = folder.resolve("rows.parquet.gz");
        try (OutputStream plain = new GZIPOutputStream(Files.newOutputStream(packed))) {
            plain.write(parquetOf("SELECT 1 AS id, 0 AS extra"));
        }

        assertThat(load(events.url(), packed).out()).contains("1 row stored; fields without a column: extra");
        assertThat(events.rows()).containsExactly("1\tnone");
    }

    @Test
    void cutsAChunkByPartitionsAndResumesInsideIt() throws IOException {
        cluster.gateway().run("""
                DROP TABLE events; DROP TABLE events_local;
                CREATE TABLE events_local (id UInt32, name String, day Date MATERIALIZED toDate(id % 365))
                  ENGINE = ReplicatedMergeTree PARTITION BY day ORDER BY id SETTINGS replicated_deduplication_window = 100;
                CREATE TABLE events (id UInt32, name String) ENGINE = Distributed(my_cluster, {db}, events_local, 0)""");
        try (LossyProxy proxy = new LossyProxy(events.client(), 3)) {
            chunkRows = 500;
            assertThat(load(proxy.url(), "--retry-seconds=0", file).err())
                    .contains("335 of 600 rows were acknowledged");

            // The first insert has left the window, and the chunk would now end elsewhere.
            chunkRows = 250;
            assertThat(load(proxy.url(), file).out()).contains("165 rows stored; 435 rows already there");
            assertThat(proxy.inserts()).isEqualTo(6);
        }
        assertThat(events.rows()).isEqualTo(ROWS);
        assertThat(folder.resolve("bookmarks")).isEmptyDirectory();
    }

    @Test
    void sendsJsonAndTuplesAndLeavesOutTheColumnsThatTakeNoValue() throws IOException {
        cluster.gateway().run("DROP TABLE events; DROP TABLE events_local SYNC");
        EventsTable.create(
                cluster.gateway(),
                "id UInt32, twice UInt64 ALIAS 2 * id, t Tuple(a UInt128, b String), j JSON, n AggregateFunction(count)");
        Path rows = Files.writeString(folder.resolve("rows.csv"), "id,t.b,t.a,j\n1,x,2,\"{\"\"a.b\"\": 3}\"\n");

        assertThat(load(events.url(), rows).out()).contains("1 row stored");
        assertThat(cluster.gateway().run("SELECT t, j, finalizeAggregation(n) FROM events"))
                .isEqualTo("(2,'x')\t{\"a\":{\"b\":3}}\t0");
    }

    private byte[] parquetOf(String query) {
        return cluster.gateway().runForBytes(query + " FORMAT Parquet").getBytes(ISO_8859_1);
    }

    private CommandResult load(Object url, Object... more) {
        Stream<Object> usual = Stream.of(
                "--url=" + url,
                "--bookmarks=" + folder.resolve("bookmarks"),
                "--chunk-rows=" + chunkRows,
                events.database() + ".events");
        return CommandResult.run(
                LoadCommand::new, input, Stream.concat(usual, Stream.of(more)).toArray());
    }
}
