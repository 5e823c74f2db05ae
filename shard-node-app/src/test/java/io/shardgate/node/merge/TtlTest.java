package io.shardgate.node.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.column.LongColumn;
import io.shardgate.concurrent.Deadline;
import io.shardgate.mutation.BoundMutation;
import io.shardgate.node.fixture.TestReplica;
import io.shardgate.node.fixture.TestShard;
import io.shardgate.node.ingest.TestInserts;
import io.shardgate.node.mutation.MutationRunner;
import io.shardgate.node.mutation.MutationService;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.store.NodeStores;
import io.shardgate.protocol.MutationCall;
import io.shardgate.protocol.MutationRequest;
import io.shardgate.query.mutation.MutationBinder;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each table has the key {@code k}, the time {@code at} and the value {@code v}. */
class TtlTest {
    private static final long LATER = 1_000_000;

    @RegisterExtension
    final TestShard shard = new TestShard();

    private TestReplica replica;
    private MergeScheduler merges;
    private long start;

    @Test
    void aPartThatHasExpiredWholeIsDroppedUnread() throws IOException {
        create("MergeTree ORDER BY k TTL at");
        merges.start();
        insert(row(1, 20), row(2, 30));
        insert(row(3, LATER));
        List<Part> parts = replica.activeParts();
        shard.alter("ALTER TABLE t MODIFY SETTING ttl_only_drop_parts = 1");
        for (Part part : parts) {
            Files.delete(replica.store().files().folder().pathOf(part.name()));
        }

        passUntil(25);
        assertThat(replica.activeParts()).isEqualTo(parts);
        passUntil(35);
        assertThat(replica.activeParts()).containsExactly(parts.get(1));
        assertThat(replica.store().localParts().missing()).isEmpty();
    }

    @Test
    void aPartIsRewrittenOnceForEachTimeoutAndARetryBringsNothingBack() {
        create("MergeTree ORDER BY k TTL at SETTINGS merge_with_ttl_timeout = 60");
        merges.start();
        long[][] rows = {row(1, 10), row(2, 20), row(3, 30), row(4, LATER)};
        insert(rows);

        passUntil(65);
        assertThat(replica.rowsByPart()).containsExactly(List.of(2L, 3L, 4L));
        passUntil(200);
        insert(rows);
        assertThat(replica.rowsByPart()).containsExactly(List.of(4L));
        assertThat(merges.finished()).isEqualTo(2);
    }

    @Test
    void aChangedTtlCountsForThePartsThatAreOlder() {
        create("MergeTree ORDER BY k TTL at");
        insert(row(1, 10));
        shard.alter("ALTER TABLE t REMOVE TTL");
        insert(row(2, 20), row(3, LATER));
        shard.alter("ALTER TABLE t MODIFY TTL at + 30");
        merges.start();

        passUntil(35);
        assertThat(replica.rowsByPart()).containsExactly(List.of(1L), List.of(2L, 3L));
        assertThat(shard.replica("other").activeParts()).isEqualTo(replica.activeParts());
        passUntil(55);
        assertThat(replica.rowsByPart()).containsExactly(List.of(3L));
    }

    @Test
    void aTtlThatIsRemovedDuringAMergeDeletesNothing() throws IOException {
        create("MergeTree ORDER BY k TTL at");
        insert(row(1, -10), row(2, LATER));
        replica.peer().duringNextPush(() -> shard.alter("ALTER TABLE t REMOVE TTL"));

        merges.optimize(table(), partition -> true);

        assertThat(replica.rowsByPart()).containsExactly(List.of(1L, 2L));
    }

    @Test
    void nothingExpiresWhileTheClockIsInDoubtOrTheTtlIsStopped() throws IOException {
        create("MergeTree ORDER BY k TTL at");
        insert(row(1, -10));
        insert(row(2, -10), row(3, LATER));
        shard.doubtTheClock(true);
        merges.start();
        passUntil(10);
        assertThatThrownBy(() -> merges.optimize(table(), partition -> true))
                .hasMessageContaining("the test doubts it");
        TtlPauses pauses = new TtlPauses(new NodeStores(replica.store(), replica.store()), List.of(merges));
        assertThat(pauses.current()).containsExactly(new TtlPauses.Pause(table().name(), "the test doubts it"));

        merges.stopTtlMerges(List.of(table()));
        shard.doubtTheClock(false);
        assertThat(pauses.current()).singleElement().asString().contains("STOP TTL MERGES");
        merges.optimize(table(), partition -> true);
        passUntil(20);
        assertThat(replica.rowsByPart()).containsExactly(List.of(1L, 2L, 3L));

        merges.startTtlMerges(List.of(table()));
        assertThat(pauses.current()).isEmpty();
        passUntil(25);
        assertThat(replica.rowsByPart()).containsExactly(List.of(3L));
    }

    /** The second part's row is the latest version, a term of the sum, or the row that cancels the first. */
    @ParameterizedTest
    @CsvSource({
        "ReplacingMergeTree, 5, 2",
        "ReplacingMergeTree(v), 5, 2",
        "SummingMergeTree, 5, 1 2",
        "CollapsingMergeTree(v), -1, 2"
    })
    void rowsCollapseBeforeTheyExpire(String engine, long value, String keys) {
        create(engine + " ORDER BY k TTL at");
        insert(row(1, LATER), row(2, LATER));
        insert(new long[] {1, start + 10, value});
        merges.start();

        passUntil(15);

        assertThat(replica.rowsByPart())
                .containsExactly(Stream.of(keys.split(" ")).map(Long::valueOf).toList());
    }

    @Test
    void optimizeAppliesTheTtlAndThenHasNothingToDo() throws IOException {
        create("ReplacingMergeTree ORDER BY k TTL at SETTINGS ttl_only_drop_parts = 1");
        insert(row(1, LATER), row(2, LATER));
        insert(row(1, -10));

        merges.optimize(table(), partition -> true);
        merges.optimize(table(), partition -> true);

        assertThat(replica.rowsByPart()).containsExactly(List.of(2L));
        assertThat(merges.finished()).isOne();
    }

    @Test
    void anExpiredValueIsResetOnce() throws IOException {
        create("MergeTree ORDER BY k SETTINGS merge_with_ttl_timeout = 1");
        shard.alter("ALTER TABLE t MODIFY COLUMN v Int8 DEFAULT 7 TTL at");
        insert(row(1, 10), row(2, LATER));
        merges.start();

        passUntil(30);

        try (PartRowReader rows = PartRowReader.open(
                table(), replica.activeParts().get(0), replica.store().files().folder())) {
            LongColumn values = (LongColumn) rows.readAll().column("v");
            assertThat(List.of(values.get(0), values.get(1))).containsExactly(7L, 1L);
        }
        assertThat(merges.finished()).isOne();
    }

    @Test
    void materializeTtlRewritesOnlyThePartsThatAreDue() {
        create("MergeTree ORDER BY k");
        insert(row(1, -10));
        insert(row(2, -10), row(3, LATER));
        insert(row(4, LATER));
        PartName untouched = replica.activeParts().get(2).name();
        shard.alter("ALTER TABLE t MODIFY TTL at");

        materialize();

        assertThat(replica.rowsByPart()).containsExactly(List.of(3L), List.of(4L));
        assertThat(replica.activeParts().get(1).name()).isEqualTo(untouched);
    }

    @Test
    void materializeTtlBringsBackNoOlderVersion() {
        create("ReplacingMergeTree ORDER BY k");
        insert(row(1, LATER), row(2, LATER));
        insert(row(1, -10));
        shard.alter("ALTER TABLE t MODIFY TTL at");

        materialize();

        assertThat(replica.rowsByPart()).containsExactly(List.of(2L));
    }

    private void materialize() {
        BoundMutation mutation = MutationBinder.bind(
                table(),
                List.of(SqlParser.mutation("MATERIALIZE TTL")),
                "default",
                "default",
                Instant.ofEpochSecond(start),
                select -> {
                    throw new AssertionError(select);
                });
        byte[] request = new MutationRequest("m", List.of(), mutation).encode();
        MutationService service = new MutationService(new NodeStores(replica.store(), replica.store()));
        long version = shard.schema().version();
        new MutationRunner(merges, replica.scheduler()).start();
        service.run(new MutationCall(MutationCall.Action.BEGIN, table().id(), version, "m", request));
        service.run(new MutationCall(MutationCall.Action.AWAIT, table().id(), version, "m"));
    }

    private void create(String engine) {
        shard.alter("CREATE TABLE t (k UInt8, at DateTime, v Int8) ENGINE = Replicated" + engine);
        replica = shard.replica("first");
        merges = new MergeScheduler(replica.store(), 256 << 20, replica.scheduler());
        start = TimeUnit.MICROSECONDS.toSeconds(replica.store().stateMachine().now());
    }

    private LocalTable table() {
        return shard.schema().storageOf(new TableName("default", "t"));
    }

    private long[] row(long key, long secondsAfterStart) {
        return new long[] {key, start + secondsAfterStart, 1};
    }

    private void insert(long[]... rows) {
        TestInserts.insert(replica, "t", rows);
    }

    /** The time is the event loop's, so none really passes. */
    private void passUntil(long secondsAfterStart) {
        long now =
                TimeUnit.MICROSECONDS.toSeconds(replica.store().stateMachine().now());
        Deadline.sleep(Duration.ofSeconds(start + secondsAfterStart - now));
    }
}
