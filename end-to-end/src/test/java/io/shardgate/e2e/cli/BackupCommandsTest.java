package io.shardgate.e2e.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.ClusterView;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.client.BackupCommand;
import io.shardgate.local.client.RestoreCommand;
import io.shardgate.local.client.SqlCommand;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.TableStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code backup} and {@code restore}, in the cluster that the backup came from. */
@Tag("slow")
class BackupCommandsTest {
    private static final Pattern MANUAL_COMMAND = Pattern.compile("(?m)^\\./shardgate (\\w+) (.*)$");
    private static final Pattern ARGUMENT = Pattern.compile("'[^']*'|\\S+");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @TempDir
    Path folder;

    private Producer gateway;

    @BeforeEach
    void createTables() {
        gateway = cluster.gateway();
        gateway.run("""
                CREATE TABLE events_local (id UInt32, day UInt8, tag UUID MATERIALIZED generateUUIDv4(), at DateTime64(6) MATERIALIZED now64(6))
                  ENGINE = ReplicatedMergeTree PARTITION BY day ORDER BY id;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id);
                INSERT INTO events SELECT number, number % 3 FROM numbers(90)""");
    }

    @Test
    void theManualsCommandsBringBackEveryReplicaAsItWas() throws IOException {
        gateway.run("""
                SYSTEM FLUSH DISTRIBUTED events;
                CREATE MATERIALIZED VIEW totals ENGINE = ReplicatedSummingMergeTree ORDER BY day POPULATE AS SELECT day, count() AS n FROM events_local GROUP BY day;
                CREATE TABLE plain (id UInt32) ENGINE = MergeTree ORDER BY id;
                CREATE TABLE aside (id UInt32) ENGINE = ReplicatedMergeTree ORDER BY id;
                ALTER TABLE events_local ADD COLUMN note String DEFAULT 'old';
                ALTER TABLE events_local RENAME COLUMN tag TO label;
                ALTER TABLE events RENAME COLUMN tag TO label""");
        cluster.node(1, 1).run("INSERT INTO plain VALUES (11); INSERT INTO aside VALUES (5)");
        cluster.node(1, 2).run("INSERT INTO plain VALUES (12)");
        gateway.withToken("before").inForeground().run("INSERT INTO events VALUES (100, 0), (101, 0), (102, 1)");
        String rows = "SELECT id, day, label, at, note FROM events_local ORDER BY id";
        List<String> withDetached = onEachReplica(rows);
        gateway.run("DETACH TABLE aside; ALTER TABLE events_local DETACH PARTITION 2");
        String everything = rows + "; SELECT day, sum(n) FROM totals GROUP BY day ORDER BY day; SELECT * FROM plain";
        List<String> before = onEachReplica(everything);

        List<String> printed = runManual();

        assertThat(printed).hasSize(4).last().asString().startsWith("Restored " + cluster.database() + " as of ");
        assertThat(onEachReplica(everything)).isEqualTo(before);
        gateway.withToken("before").inForeground().run("INSERT INTO events VALUES (100, 0), (101, 0), (102, 1)");
        assertThat(onEachReplica(everything)).isEqualTo(before);
        gateway.run("ATTACH TABLE aside; ALTER TABLE events_local ATTACH PARTITION 2");
        assertThat(onEachReplica(rows)).isEqualTo(withDetached);
        assertThat(cluster.node(1, 2).run("SELECT * FROM aside")).isEqualTo("5");
        gateway.inForeground()
                .run(
                        "INSERT INTO events VALUES (300, 7); DELETE FROM events_local WHERE id < 90; OPTIMIZE TABLE events_local");
        assertThat(gateway.run("SELECT id FROM events ORDER BY id")).isEqualTo("100\n101\n102\n300");
        assertThat(cluster.node(1, 1).number("SELECT sum(n) FROM totals WHERE day = 7"))
                .isOne();

        assertThat(restore(url()).err())
                .startsWith("Error 57: A restore never overwrites a table")
                .contains("events_local");
    }

    @Test
    void aBackupHasTheQueuedRowsAndOutlastsWhatHappensWhileItIsCopied() throws IOException {
        try (CuttingProxy proxy = new CuttingProxy(gateway.client(), request -> {
            if (request.equals("POST /api/v1/backups")) {
                gateway.run("DROP DATABASE {db} SYNC");
                deleteDroppedFiles(
                        cluster.local().node(1, 1).bean(NodeStores.class).replicated());
            }
            return false;
        })) {
            assertThat(backup(proxy.url()).out()).contains("90 rows in 3 parts");
        }

        assertThat(restore(url()).status()).isZero();
        assertThat(gateway.run("SELECT count(), sum(id) FROM events")).isEqualTo("90\t4005");
    }

    @Test
    void rowsThatCannotBeDeliveredAreLeftOutOnlyOnRequestAndNeverSilently() {
        gateway.run(
                "SYSTEM FLUSH DISTRIBUTED events; SYSTEM STOP DISTRIBUTED SENDS events; INSERT INTO events VALUES (100, 0)");

        assertThat(backup(url()).err()).startsWith("Error 341: ").contains("--skip-undelivered");
        CommandResult partial =
                run(BackupCommand::new, "--url=" + url(), "--skip-undelivered", cluster.database(), folder);

        assertThat(partial.out()).contains("90 rows");
        assertThat(partial.err()).contains("may lack rows", "sends are stopped");
        assertThat(run(RestoreCommand::new, "--check", folder).err()).contains("may lack rows");
        gateway.run("SYSTEM START DISTRIBUTED SENDS events");
        assertThat(backup(url()).out()).contains("91 rows");
        assertThat(run(RestoreCommand::new, "--check", folder).err()).isEmpty();
    }

    @Test
    void interruptedRunsSpoilNothingAndGoOnWhereTheyStopped() throws IOException {
        gateway.run("SYSTEM STOP MERGES events_local");
        assertThat(backup(url()).out()).contains("Copied 6 new files");
        gateway.run("INSERT INTO events SELECT 100 + number, 10 + number % 4 FROM numbers(12)");
        AtomicInteger files = new AtomicInteger();
        try (CuttingProxy proxy = new CuttingProxy(
                gateway.client(), request -> request.endsWith("/file") && files.incrementAndGet() > 5)) {
            assertThat(backup(proxy.url()).err()).contains("Run the command again");
        }
        assertThat(run(RestoreCommand::new, "--check", folder).out()).contains("is intact: 90 rows");
        assertThat(backup(url()).out()).contains("102 rows in 15 parts", "Copied 10 new files");

        gateway.run("DROP DATABASE {db}");
        files.set(0);
        try (CuttingProxy proxy = new CuttingProxy(
                gateway.client(), request -> request.endsWith("/file") && files.incrementAndGet() > 5)) {
            assertThat(restore(proxy.url()).status()).isOne();
        }
        assertThat(gateway.client().run("SHOW DATABASES").lines()).doesNotContain(cluster.database());
        AtomicInteger finishes = new AtomicInteger();
        try (CuttingProxy proxy = new CuttingProxy(
                gateway.client(),
                request -> request.endsWith("/file")
                        ? files.incrementAndGet() < 0
                        : request.endsWith("/finish") && finishes.incrementAndGet() == 1)) {
            CommandResult resumed = run(RestoreCommand::new, "--url=" + proxy.url(), folder);
            assertThat(resumed.status()).as(resumed.err()).isZero();
        }
        assertThat(files).as("Each of 15 parts and 3 windows is sent once").hasValue(18);
        assertThat(gateway.run("SELECT count(), uniqExact(id) FROM events")).isEqualTo("102\t102");
    }

    @Test
    void aDamagedFileIsNeverRestoredAndTheNextBackupMendsIt() throws IOException {
        gateway.run("SYSTEM STOP MERGES events_local");
        backup(url());
        Path part;
        try (Stream<Path> all = Files.walk(folder)) {
            part = all.filter(file -> file.toString().endsWith(".parquet"))
                    .findFirst()
                    .orElseThrow();
        }
        byte[] damaged = Files.readAllBytes(part);
        damaged[10] ^= 1;
        Files.write(part, damaged);
        gateway.run("RENAME DATABASE {db} TO {db}_old; CREATE DATABASE {db}");
        assertThat(backup(url()).err()).contains("the database has none now");

        assertThat(restore(url()).err())
                .startsWith("Error 40: ")
                .contains(part.getFileName().toString());
        assertThat(run(RestoreCommand::new, "--url=" + url(), "--abandon", folder)
                        .status())
                .isZero();
        assertThat(cluster.local()
                        .gateway()
                        .bean(ClusterView.class)
                        .schema()
                        .history()
                        .restores())
                .isEmpty();

        gateway.client().run("DROP DATABASE %1$s; RENAME DATABASE %1$s_old TO %1$s".formatted(cluster.database()));
        assertThat(backup(url()).out()).contains("Copied 1 new file,");
        assertThat(run(RestoreCommand::new, "--check", folder).status()).isZero();

        Files.write(folder.resolve("manifest.json.gz"), damaged);
        assertThat(backup(url()).err()).contains("delete the manifest");
        Files.delete(folder.resolve("manifest.json.gz"));
        assertThat(backup(url()).out()).contains("Copied 0 new files");
    }

    private void deleteDroppedFiles(TableStore store) {
        await().until(() -> {
            boolean isDropped = store.cluster()
                    .schema()
                    .keptIds()
                    .containsAll(store.stateMachine().read(StoreState::tableIds));
            store.files().deleteDead(store.stateMachine());
            return isDropped;
        });
    }

    private List<String> runManual() throws IOException {
        Map<String, CommandResult.Command> commands =
                Map.of("backup", BackupCommand::new, "restore", RestoreCommand::new, "sql", SqlCommand::new);
        List<String> printed = new ArrayList<>();
        for (MatchResult line : MANUAL_COMMAND
                .matcher(Files.readString(Path.of("..", "docs", "backup.md")))
                .results()
                .toList()) {
            Stream<String> arguments = ARGUMENT.matcher(line.group(2))
                    .results()
                    .map(word -> word.group()
                            .replace("'", "")
                            .replace("backups/analytics", folder.toString())
                            .replace("analytics", cluster.database()));
            CommandResult result = run(
                    commands.get(line.group(1)),
                    Stream.concat(Stream.of("--url=" + url()), arguments).toArray());
            assertThat(result.status()).as("%s: %s", line.group(), result.err()).isZero();
            printed.add(result.out());
        }
        return printed;
    }

    private List<String> onEachReplica(String sql) {
        List<String> answers = new ArrayList<>();
        for (int shard = 1; shard <= TestCluster.SHARDS; shard++) {
            for (int replica = 1; replica <= TestCluster.REPLICAS; replica++) {
                for (String statement : sql.split(";", -1)) {
                    answers.add(cluster.node(shard, replica).run(statement));
                }
            }
        }
        return answers;
    }

    private CommandResult backup(String url) {
        return run(BackupCommand::new, "--url=" + url, "--retry-seconds=0", cluster.database(), folder);
    }

    private CommandResult restore(String url) {
        return run(RestoreCommand::new, "--url=" + url, "--retry-seconds=0", folder);
    }

    private String url() {
        return gateway.server().get().toString();
    }

    private static CommandResult run(CommandResult.Command command, Object... arguments) {
        return CommandResult.run(command, "", arguments);
    }
}
