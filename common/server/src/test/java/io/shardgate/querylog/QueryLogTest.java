package io.shardgate.querylog;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.DurableFiles;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryLogTest {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final TableName TABLE = new TableName("db", "t");
    private static final long MAX_BYTES = 1 << 20;

    /** It runs nothing, so the log is written only when a test flushes or reads it. */
    private static final Scheduler IDLE = new Scheduler() {
        @Override
        public void execute(Runnable task) {}

        @Override
        public Future<?> schedule(Duration delay, Runnable task) {
            return new CompletableFuture<>();
        }
    };

    @TempDir
    Path folder;

    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private Instant now = START;
    private QueryLog log;
    private ProcessList processes;

    @BeforeEach
    void start() {
        Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
        QueryLogFiles files = new QueryLogFiles(folder.resolve("log"), MAX_BYTES, Duration.ofDays(1));
        log = new QueryLog(files, clock, IDLE, meters, TABLE::equals);
        processes = new ProcessList(log, clock, IDLE);
    }

    @Test
    void sumsInsertsBySecondUserAndTable() {
        insert("alice", TABLE);
        insert("alice", TABLE);
        insert("alice", new TableName("db", "other"));
        insert("bob", TABLE);
        now = now.plusSeconds(1);
        insert("alice", TABLE);

        assertThat(read(START))
                .map(each ->
                        each.time().getEpochSecond() % 60 + " " + each.origin().user() + " "
                                + each.statement().firstTable() + " " + each.statements() + " " + each.writtenRows())
                .containsExactlyInAnyOrder(
                        "0 alice db.t 2 20", "0 alice db.other 1 10", "0 bob db.t 1 10", "1 alice db.t 1 10");
    }

    @Test
    void aFloodOfFailuresLosesOnlyItsOwnEntriesAndIsCounted() {
        for (int i = 0; i < 5000; i++) {
            fail("noisy", i % 2 == 0 ? TABLE : new TableName("db", "invented" + i), "bad");
        }
        fail("quiet", TABLE, "bad");
        insert("noisy", TABLE);

        List<QueryLogEntry> kept = read(START);
        assertThat(kept)
                .anyMatch(each -> each.origin().user().equals("quiet"))
                .anyMatch(each -> each.failure() == null);
        assertThat(dropped()).isPositive().isEqualTo(5002 - kept.size());
        assertThat(meters.get("shardgate.statement.failures").counters()).hasSize(2);
        assertThat(log.recentFailures(new Viewer("noisy", false)))
                .hasSize(RecentFailures.MAX_GROUPS_OF_USER)
                .anyMatch(group -> group.table().equals("t") && group.count() == 2500);
    }

    @Test
    void deletesTheOldestFilesPastItsSizeAndAllPastItsAge() throws IOException {
        Random random = new Random(1);
        for (int second = 0; second < 30; second++) {
            now = now.plusSeconds(1);
            for (int i = 0; i < 50; i++) {
                fail("alice", TABLE, new BigInteger(8000, random).toString(36));
            }
            log.flush();
            assertThat(files().stream()
                            .mapToLong(file -> file.toFile().length())
                            .sum())
                    .isLessThanOrEqualTo(MAX_BYTES);
        }

        assertThat(read(START))
                .hasSizeBetween(700, 1200)
                .last()
                .matches(each -> each.time().equals(now));
        assertThat(read(now)).hasSize(50);
        now = now.plus(Duration.ofDays(1));
        assertThat(read(START)).isEmpty();
        assertThat(files()).isEmpty();
        assertThat(log.recentFailures(Viewer.OF_ALL)).isEmpty();
    }

    @Test
    void aRestartKeepsAllButAFrameThatACrashHasTorn() throws IOException {
        fail("alice", TABLE, "kept");
        log.flush();
        fail("alice", TABLE, "torn");
        log.flush();
        byte[] whole = Files.readAllBytes(files().get(0));
        Files.write(files().get(0), Arrays.copyOf(whole, whole.length - 5));

        start();
        fail("alice", TABLE, "new");

        assertThat(read(START))
                .map(each -> each.failure().message())
                .satisfiesExactly(
                        first -> assertThat(first).contains("kept"),
                        second -> assertThat(second).contains("new"));
        assertThat(log.recentFailures(Viewer.OF_ALL)).singleElement().matches(group -> group.count() == 2);
    }

    @Test
    void countsWhatItCannotWriteAndGoesOnAfterwards() throws IOException {
        Files.createFile(folder.resolve("log"));
        insert("alice", TABLE);
        log.flush();
        Files.delete(folder.resolve("log"));
        insert("bob", TABLE);

        assertThat(read(START)).map(each -> each.origin().user()).containsExactly("bob");
        assertThat(dropped()).isEqualTo(1);
    }

    @Test
    void aLimitedUserSeesTheirShardsPartWithoutItsText() {
        String sql = "SELECT 'private' FROM db.behind";
        QueryOrigin origin = new QueryOrigin("alice", "", 0, QueryOrigin.HTTP, "part", "whole", "");
        try (QueryTracker part =
                processes.begin(origin, StatementFacts.shardPart(sql, SqlParser.select(sql), Map.of()), () -> false)) {
            assertThat(processes.snapshot(new Viewer("alice", false), "").toString())
                    .contains("whole")
                    .doesNotContain("behind");
            assertThat(processes.snapshot(Viewer.OF_ALL, "").toString()).contains("SELECT ? FROM db.behind");
        }
    }

    private void insert(String user, TableName table) {
        try (QueryTracker insert =
                processes.begin(originOf(user), StatementFacts.insert(table, Map::of), () -> false)) {
            insert.wrote(10);
            insert.succeeded();
        }
    }

    private void fail(String user, TableName table, String message) {
        processes.refused(
                originOf(user), StatementFacts.insert(table, Map::of), ErrorCode.INCORRECT_DATA.exception(message));
    }

    private static QueryOrigin originOf(String user) {
        return QueryOrigin.of(user, "127.0.0.1", 1, QueryOrigin.HTTP, "id", "");
    }

    private List<QueryLogEntry> read(Instant since) {
        List<QueryLogEntry> all = new ArrayList<>();
        for (LogScan scan = LogScan.since(since, Viewer.OF_ALL); scan != null; ) {
            LogPage page = log.read(scan);
            all.addAll(page.entries());
            scan = page.next();
        }
        return all;
    }

    private List<Path> files() throws IOException {
        return DurableFiles.list(folder.resolve("log"));
    }

    private int dropped() {
        return (int) meters.get("shardgate.query.log.dropped").counter().count();
    }
}
