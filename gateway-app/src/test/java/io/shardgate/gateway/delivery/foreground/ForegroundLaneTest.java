package io.shardgate.gateway.delivery.foreground;

import static io.shardgate.gateway.fixture.FakeMachine.millis;
import static io.shardgate.gateway.fixture.FakeMachine.pause;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.batching.Linger;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.fixture.FakeShards;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.gateway.queue.QueueFixtures;
import io.shardgate.insert.PieceSpool;
import io.shardgate.protocol.PieceOutcome;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ForegroundLaneTest {
    private static final long LINGER_MILLIS = 50;

    private final FakeMachine machine = new FakeMachine();
    private final FakeShards shards = new FakeShards();
    private final Linger linger = new Linger(Duration.ofMillis(LINGER_MILLIS));
    private ForegroundLane lane;

    @Test
    void aLoneProducerDoesNotLinger() {
        run(() -> {
            long start = millis();
            for (long id = 1; id <= 3; id++) {
                finishInserts(startInsert(id));
            }

            assertThat(shards.ids()).containsExactly(List.of(1L), List.of(2L), List.of(3L));
            assertThat(millis() - start).isLessThan(LINGER_MILLIS);
        });
    }

    @Test
    void waitsForTheProducersOfASharedBatchOnlyUntilAllAreBack() {
        run(() -> {
            finishInserts(startInsert(1), startInsert(2));
            long start = millis();
            ForegroundLane.SubmittedPiece early = startInsert(3);
            pause(20);
            finishInserts(early, startInsert(4));

            assertThat(shards.ids()).containsExactly(List.of(1L, 2L), List.of(3L, 4L));
            assertThat(millis() - start).isLessThan(LINGER_MILLIS - 10);
        });
    }

    @Test
    void sendsWithoutAProducerThatIsNotBackWithinTheLinger() {
        run(() -> {
            finishInserts(startInsert(1), startInsert(2));
            long start = millis();
            finishInserts(startInsert(3));

            assertThat(shards.ids()).containsExactly(List.of(1L, 2L), List.of(3L));
            assertThat(millis() - start).isBetween(LINGER_MILLIS - 5, LINGER_MILLIS + 10);
        });
    }

    @Test
    void aRetryKeepsItsSourceAndNumberAndGoesBeforeLaterPieces() {
        run(() -> {
            shards.answerWith(piece -> shards.requests().size() == 1 ? FakeShards.UNKNOWN : FakeShards.STORED);
            ForegroundLane.SubmittedPiece first = submit(10, false);
            pause(20);
            await(submit(20, false));
            await(submit(30, false));

            assertThat(await(first)).isEqualTo(FakeShards.STORED);
            assertThat(shards.requests())
                    .extracting(FakeShards.Request::numbers)
                    .containsExactly(List.of(1L), List.of(1L, 2L), List.of(3L));
            assertThat(shards.requests())
                    .extracting(sent -> sent.batch().floor())
                    .containsExactly(1L, 1L, 3L);
            assertThat(shards.requests().stream()
                            .map(sent -> sent.batch().source())
                            .distinct())
                    .hasSize(1);
        });
    }

    @Test
    void aRefusalIsFinal() {
        run(() -> {
            shards.answerWith(piece -> FakeShards.REFUSED);

            assertThat(await(submit(1, true))).isEqualTo(FakeShards.REFUSED);
            pause(1000);
            assertThat(shards.requests()).hasSize(1);
        });
    }

    @Test
    void withoutADeadlineItGivesUpAfterASecondAndKeepsAnEarlierDoubt() {
        run(() -> {
            shards.answerWith(piece -> shards.requests().size() == 1 ? FakeShards.UNKNOWN : FakeShards.DEFERRED);
            long start = millis();

            assertThat(await(submit(1, false))).isInstanceOf(PieceOutcome.Unknown.class);
            assertThat(millis() - start).isBetween(1000L, 1110L);
        });
    }

    @Test
    void aWithdrawnPieceIsUnknownOnlyIfItWasInFlight() {
        run(() -> {
            shards.setLatency(Duration.ofSeconds(1));
            ForegroundLane.SubmittedPiece inFlight = submit(1, true);
            pause(20);
            ForegroundLane.SubmittedPiece waiting = submit(2, true);
            ShardgateException timeout = ErrorCode.TIMEOUT_EXCEEDED.exception("Too late");

            assertThat(inFlight.withdraw(timeout)).isEqualTo(new PieceOutcome.Unknown(timeout));
            assertThat(waiting.withdraw(timeout)).isEqualTo(new PieceOutcome.Deferred(timeout));
            pause(3000);
            assertThat(shards.ids()).containsExactly(List.of(1L));
        });
    }

    private void run(FakeMachine.Scenario scenario) {
        machine.run(() -> {
            FixedCluster cluster = new FixedCluster("id", 1);
            lane = new ForegroundLane(
                    new Destination(1, Outbox.ANY_REPLICA),
                    new ReplicaFailover(cluster, shards, machine.clock()),
                    cluster,
                    new MemoryBudget(1 << 30),
                    linger,
                    machine.scheduler());
            scenario.run();
        });
    }

    private ForegroundLane.SubmittedPiece startInsert(long id) {
        ForegroundLane.SubmittedPiece piece = submit(id, false);
        linger.arrive();
        return piece;
    }

    private void finishInserts(ForegroundLane.SubmittedPiece... pieces) {
        for (ForegroundLane.SubmittedPiece piece : pieces) {
            assertThat(await(piece)).isEqualTo(FakeShards.STORED);
            linger.leave();
        }
    }

    private ForegroundLane.SubmittedPiece submit(long id, boolean hasDeadline) {
        // A piece this small stays in memory, so the spool opens no file.
        PieceSpool spool = new PieceSpool(Path.of("unused"));
        spool.add(1, QueueFixtures.of((int) id, new long[] {id}).unpack());
        return lane.submit(spool.entries(), hasDeadline).get(0);
    }

    private static PieceOutcome await(ForegroundLane.SubmittedPiece piece) {
        return Deadline.after(Duration.ofMinutes(1)).await(piece.outcome()).orElseThrow();
    }
}
