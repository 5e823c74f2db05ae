package io.shardgate.gateway.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.batching.BatchBuilder;
import io.shardgate.gateway.queue.log.FsyncScheduler;
import io.shardgate.gateway.queue.log.QueuePosition;
import io.shardgate.gateway.queue.parking.BrokenRecordStore;
import io.shardgate.gateway.queue.parking.ParkedPiece;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParkedCopiesTest {
    private static final QueueKey KEY = new QueueKey(new TableName("db", "t"), QueueFixtures.TABLE, 1, 0);

    private final ThreadPoolScheduler threads = new ThreadPoolScheduler("test");

    @TempDir
    Path folder;

    private FsyncScheduler fsyncs;
    private ShardQueue queue;

    @BeforeEach
    void parkTwoPiecesAtTwoReplicas() throws IOException {
        fsyncs = new FsyncScheduler(folder, 1 << 20, threads);
        queue = new ShardQueue(KEY, folder, fsyncs, synced -> {});
        queue.setDestinations(Set.of("a", "b"));
        queue.append(QueueFixtures.of(1, new long[] {1}), Instant.EPOCH);
        queue.append(QueueFixtures.of(2, new long[] {2}), Instant.EPOCH);
        Deadline.NEVER.await(queue.requestFsync());
        for (Outbox outbox : queue.outboxes()) {
            for (Outbox.UnsentRecord pending :
                    outbox.read(Long.MAX_VALUE, BatchBuilder.forQueued(new MemoryBudget(1 << 20), 0))) {
                outbox.parked().park(pending.record(), ErrorCode.TYPE_MISMATCH.exception("No"), 1, Instant.EPOCH);
                outbox.advance(pending.after());
            }
        }
    }

    @AfterEach
    void close() throws IOException {
        queue.close();
        fsyncs.close();
        threads.close();
    }

    /** A drain looks only for the parked pieces below the queue's end. */
    @Test
    void theQueueEndsAfterItsParkedPiecesWhenItsCursorsAndSegmentsAreLost() throws IOException {
        queue.close();
        for (Outbox outbox : queue.outboxes()) {
            new CursorFile(outbox.folder()).create(QueuePosition.START);
        }
        queue.segments().deleteAll();

        queue = new ShardQueue(KEY, folder, fsyncs, synced -> {});

        assertThat(queue.endNumber()).isEqualTo(3);
    }

    @Test
    void theNextStartCompletesADiscardThatWasCutShort() throws IOException {
        ParkedCopies first = ParkedCopies.in(queue).get(0);
        Path secondCopy = first.copies().get(1).piece().file();
        byte[] content = Files.readAllBytes(secondCopy);
        // A folder with something in it cannot be deleted, so the discard ends between the two copies.
        Files.delete(secondCopy);
        Path obstacle = Files.createDirectories(secondCopy.resolve("obstacle"));

        assertThatThrownBy(() -> first.discard(() -> {})).isInstanceOf(IOException.class);
        assertOnlyTheSecondIsParked();

        queue.close();
        Files.delete(obstacle);
        Files.delete(secondCopy);
        Files.write(secondCopy, content);
        queue = new ShardQueue(KEY, folder, fsyncs, synced -> {});
        assertOnlyTheSecondIsParked();
        assertThat(queue.brokenCount().files()).isZero();
    }

    @Test
    void aCopyThatIsDueMayBeOnItsWayToItsReplica() {
        ParkedCopies first = ParkedCopies.in(queue).get(0);
        assertThat(first.unanswered(1)).isEmpty();
        assertThat(first.unanswered(2)).hasSize(2);

        first.copies().get(1).outbox().parked().makeAllDue();

        assertThat(first.unanswered(1)).extracting(Outbox::replica).containsExactly("b");
    }

    @Test
    void aNewDestinationInheritsThePiecesOfThoseThatWereRemoved() throws IOException {
        queue.setDestinations(Set.of("c"));
        restart();

        assertThat(queue.outboxes()).singleElement().satisfies(heir -> {
            assertThat(heir.replica()).isEqualTo("c");
            assertThat(heir.parked().due(0)).extracting(ParkedPiece::number).containsExactly(1L, 2L);
        });
    }

    @Test
    void aDamagedCopyIsKeptAsBrokenAndNeverSent() throws IOException {
        var copy = ParkedCopies.in(queue).get(0).copies().get(0);
        byte[] content = Files.readAllBytes(copy.piece().file());
        content[content.length - 1] ^= 1;
        Files.write(copy.piece().file(), content);

        assertThat(copy.outbox().parked().load(copy.piece())).isEmpty();
        assertThat(copy.outbox().parked().list())
                .extracting(ParkedPiece::number)
                .containsExactly(2L);
        assertThat(queue.brokenCount()).isEqualTo(new BrokenRecordStore.Count(1, content.length));
    }

    private void restart() throws IOException {
        queue.close();
        queue = new ShardQueue(KEY, folder, fsyncs, synced -> {});
    }

    private void assertOnlyTheSecondIsParked() {
        assertThat(ParkedCopies.in(queue))
                .singleElement()
                .satisfies(parked -> assertThat(parked.copies())
                        .extracting(copy -> copy.piece().number())
                        .containsExactly(2L, 2L));
    }
}
