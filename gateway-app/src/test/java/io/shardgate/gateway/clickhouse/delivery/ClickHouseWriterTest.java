package io.shardgate.gateway.clickhouse.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.gateway.clickhouse.delivery.FakeClickHouse.Mishap;
import io.shardgate.gateway.clickhouse.delivery.seal.SealFolder;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.delivery.transport.ReplicaBreakers;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.gateway.fixture.FakeMirror;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.PackedPiece;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClickHouseWriterTest {
    private static final int WINDOW = FakeMirror.WINDOW_BLOCKS;
    private static final Destination SHARD = new Destination(1, "1a");
    private static final UUID SOURCE = new UUID(0, 1);

    private final FakeMachine machine = new FakeMachine();
    private final FakeMirror catalog = new FakeMirror("id UInt64", "ab", List.of(1));
    private final ClaimLedger claims = new ClaimLedger();
    private FakeClickHouse clickHouse = new FakeClickHouse(WINDOW, false);
    private Destination destination = SHARD;
    private ClickHouseWriter writer;

    @TempDir
    Path folder;

    @Test
    void storesEachNumberOnceHoweverThePiecesAreBatchedAgain() {
        run(() -> {
            assertThat(send(1, 2)).containsExactly("Applied", "Applied");
            restart();
            assertThat(send(2, 3)).containsExactly("AppliedBefore", "Applied");
            assertThat(send(1, 2, 3)).containsOnly("AppliedBefore");
            assertStored(1, 2, 3);
            assertThat(clickHouse.tokens).hasSize(2);
            assertThat(claims.states.values()).containsExactly("stored", "stored");
        });
    }

    @Test
    void resendsTheSameSealWhenOnlySomeOfItsPiecesComeAgain() {
        run(() -> {
            clickHouse.next(Mishap.CRASH_BEFORE_VIEW, Mishap.LOST_REPLY);
            assertThat(send(1, 2, 3)).containsOnly("Unknown");
            restart();
            assertThat(send(3, 4)).containsExactly("AppliedBefore", "Applied");
            assertStored(1, 2, 3, 4);
            assertThat(Set.copyOf(clickHouse.tokens)).hasSize(2);
        });
    }

    @Test
    void settlesInTheBackgroundASealWhoseSourceIsGone() {
        run(() -> {
            leaveUnsettled(Mishap.LOST_REQUEST, 1);
            assertThat(send(2)).containsExactly("Deferred");
            restart();
            assertThat(writer.oldestUnsettled()).isPresent();
            clickHouse.down.clear();
            FakeMachine.pauseUntil(() -> writer.oldestUnsettled().isEmpty());
            assertStored(1);
        });
    }

    @Test
    void isolatesThePiecesThatAConstraintRefusesAndDecidesThemAnewLater() {
        run(() -> {
            clickHouse.constraint = id -> id != 3;
            assertThat(send(1, 2, 3, 4, 5)).containsExactly("Applied", "Applied", "Refused", "Applied", "Applied");
            restart();
            clickHouse.constraint = id -> true;
            assertThat(send(3, 4)).containsExactly("Applied", "AppliedBefore");
            assertStored(1, 2, 4, 5, 3);
            assertThat(claims.states.values()).containsOnly("stored", "released");
        });
    }

    @Test
    void splitsABatchThatTouchesTooManyPartitions() {
        run(() -> {
            long[] ids = LongStream.rangeClosed(1, 150).map(i -> i * 1000).toArray();
            assertThat(send(ids)).containsOnly("Applied");
            assertStored(ids);
        });
    }

    @Test
    void neverSplitsABatchThatAnEarlierAttemptMayHaveWritten() {
        run(() -> {
            leaveUnsettled(Mishap.LOST_REPLY, 1, 2);
            clickHouse.constraint = id -> id != 2;
            clickHouse.down.clear();
            assertThat(send(1, 2)).containsOnly("Held");
            assertStored(1, 2);
        });
    }

    @Test
    void parksABatchWholeWhenAViewRefusesItAndCompletesItLater() {
        run(() -> {
            clickHouse.viewAccepts = id -> id != 2;
            assertThat(send(1, 2)).containsOnly("Held");
            assertThat(held().summary().isInDoubt()).isFalse();
            assertThat(send(3)).containsExactly("Applied");
            clickHouse.viewAccepts = id -> true;
            FakeMachine.pauseUntil(() -> writer.list().isEmpty());
            assertThat(server().table().rows).containsExactly(1L, 2L, 3L);
            assertThat(server().view().rows).containsExactly(3L, 1L, 2L);
        });
    }

    @Test
    void waitsForABrokenViewInsteadOfPushingItsBatchesOutOfTheWindow() {
        run(() -> {
            clickHouse.viewAccepts = id -> false;
            for (long id = 1; id <= 8; id++) {
                assertThat(send(id)).containsExactly("Held");
            }
            assertThat(send(9)).containsExactly("Unknown");
            assertThat(send(9, 10)).containsExactly("Unknown", "Deferred");
            clickHouse.viewAccepts = id -> true;
            FakeMachine.pauseUntil(() -> writer.list().isEmpty());
            assertThat(server().view().rows)
                    .containsExactlyInAnyOrderElementsOf(server().table().rows)
                    .hasSize(9);
        });
    }

    @Test
    void dropsASealThatWasRefusedBeforeWritingAndKeepsOneWithAnUnknownError() {
        run(() -> {
            clickHouse.next(Mishap.error(516), Mishap.error(16));
            assertThat(send(1)).containsExactly("Deferred");
            assertThat(writer.oldestUnsettled()).isEmpty();

            clickHouse.mishaps = () -> Mishap.error(12_345);
            assertThat(send(1)).containsExactly("Unknown");
            FakeMachine.pause(30_000);
            FakeMachine.pauseUntil(() -> !writer.list().isEmpty());
            assertThat(held().summary().reason().message()).contains("12345");
            clickHouse.next();
            writer.retry(table -> true);
            assertStored(1);
        });
    }

    @Test
    void holdsInDoubtWhatOtherWritersHavePushedOutOfAViewsWindow() {
        run(() -> {
            leaveUnsettled(Mishap.LOST_REPLY, 1, 2);
            server().view().takeBlocks(WINDOW);
            clickHouse.down.clear();
            assertThat(send(1, 2, 3)).containsExactly("Held", "Held", "Applied");
            restart();
            writer.retry(table -> true);
            assertThat(send(2)).containsExactly("Held");
            assertThat(held().summary().isInDoubt()).isTrue();
            assertThat(held().summary().reason().message()).contains("default.totals has taken 201 blocks");
            assertThat(FakeClickHouse.idsIn(held().rows())).containsExactly(1L, 2L);
            assertThat(claims.states.values()).containsExactly("held", "stored");

            held().declareStored();
            restart();
            assertThat(writer.list()).isEmpty();
            assertThat(send(1, 2)).containsOnly("AppliedBefore");
            assertStored(1, 2, 3);
        });
    }

    @Test
    void letsAnOperatorResendOrDiscardWhatIsInDoubt() {
        run(() -> {
            for (long id = 1; id <= 2; id++) {
                leaveUnsettled(Mishap.DELAYED, id);
                server().table().takeBlocks(WINDOW);
                clickHouse.down.clear();
                assertThat(send(id)).containsExactly("Held");
            }
            clickHouse.deliverDelayed();
            assertStored();
            writer.list().get(0).discard();
            held().resend(true);
            assertStored(2);
            assertThat(claims.states.values()).containsExactly("released", "stored");
        });
    }

    @Test
    void takesTheQueryLogAsProofOfSuccess() {
        run(() -> {
            clickHouse.hasQueryLog = true;
            leaveUnsettled(Mishap.LOST_REPLY, 1);
            server().table().takeBlocks(WINDOW);
            clickHouse.down.clear();
            assertThat(send(1)).containsExactly("AppliedBefore");
            assertStored(1);
        });
    }

    @Test
    void refusesAnAttemptThatArrivesAfterItsIdHasLeftTheWindow() {
        run(() -> {
            clickHouse.next(Mishap.DELAYED);
            assertThat(send(1)).containsExactly("Applied");
            assertThat(send(2)).containsExactly("Applied");
            server().table().takeBlocks(WINDOW);
            clickHouse.deliverDelayed();
            assertStored(1, 2);
        });
    }

    @Test
    void reportsAResendThatRacedWithOtherWriters() {
        run(() -> {
            leaveUnsettled(Mishap.LOST_REPLY, 1);
            clickHouse.mishaps = () -> {
                server().table().takeBlocks(WINDOW);
                return Mishap.NONE;
            };
            clickHouse.down.clear();
            assertThat(send(1)).containsExactly("Held");
            assertThat(held().summary().reason().message()).contains("may now be stored twice");
        });
    }

    @Test
    void sealsAnewWhatAServerHasLoggedButNotStoredBeforeItsCrash() {
        run(() -> {
            send(1);
            clickHouse.next(Mishap.CRASH_BEFORE_RENAME);
            assertThat(send(2)).containsExactly("Applied");
            assertStored(1, 2);
        });
    }

    @Test
    void keepsTheTokenOfAResendThatGotTheBlockNumberOfADroppedPart() {
        run(() -> {
            send(1);
            leaveUnsettled(Mishap.LOST_REQUEST, 2);
            server().table().truncate();
            server().view().truncate();
            server().restart();
            clickHouse.down.clear();
            clickHouse.next(Mishap.LOST_REPLY);
            send(2);
            FakeMachine.pauseUntil(() -> writer.oldestUnsettled().isEmpty());
            send(2);
            assertStored(2);
        });
    }

    @Test
    void noticesAFalseDuplicateAlthoughOthersHaveWrittenSinceTheRestart() {
        run(() -> {
            leaveUnsettled(Mishap.CRASH_BEFORE_VIEWS_RENAME, 1);
            server().view().takeBlocks(3);
            clickHouse.down.clear();
            assertThat(send(1)).containsExactly("Held");
            assertThat(held().summary().reason().message()).contains("added a part to default.totals");
            held().discard();

            leaveUnsettled(Mishap.CRASH_BEFORE_RENAME, 2);
            server().table().takeBlocks(3);
            clickHouse.down.clear();
            assertThat(send(2)).containsExactly("Held");
            held().resend(false);
            assertThat(server().table().rows).containsExactly(1L, 2L);
        });
    }

    @Test
    void resendsAfterATruncationButNotIntoAnotherTable() {
        run(() -> {
            send(1);
            leaveUnsettled(Mishap.LOST_REPLY, 2);
            server().table().truncate();
            clickHouse.down.clear();
            assertThat(send(2)).containsExactly("AppliedBefore");
            assertThat(server().table().rows).containsExactly(2L);

            leaveUnsettled(Mishap.LOST_REPLY, 3);
            server().table().recreate();
            clickHouse.down.clear();
            assertThat(send(3)).containsExactly("Held");
            assertThat(held().summary().reason().message()).contains("has been replaced");
        });
    }

    @Test
    void failsOverAfterAnUnknownOutcomeOnlyToAReplicaWithTheSameWindow() {
        run(() -> {
            destination = new Destination(1, Outbox.ANY_REPLICA);
            leaveUnsettled(Mishap.LOST_REPLY, 1);
            assertThat(clickHouse.server("1b").table().rows).isEmpty();

            clickHouse = new FakeClickHouse(WINDOW, true);
            folder = folder.resolve("replicated");
            restart();
            clickHouse.mishaps = () -> clickHouse.down.add("1a") ? Mishap.CRASH_BEFORE_VIEW : Mishap.NONE;
            assertThat(send(1)).containsExactly("Applied");
            assertThat(send(2)).containsExactly("Applied");
            assertStored(1, 2);
        });
    }

    @Test
    void goesByTheAgesOfAReplicatedTablesIds() {
        clickHouse = new FakeClickHouse(WINDOW, true);
        run(() -> {
            server().table().takeBlocks(WINDOW);
            FakeMachine.pause(10_000);
            leaveUnsettled(Mishap.LOST_REPLY, 1);
            server().table().takeBlocks(WINDOW - 10);
            clickHouse.down.clear();
            assertThat(send(1)).containsExactly("AppliedBefore");

            leaveUnsettled(Mishap.LOST_REPLY, 2);
            server().table().takeBlocks(WINDOW);
            clickHouse.down.clear();
            assertThat(send(2)).containsExactly("Held");
            assertStored(1, 2);
        });
    }

    @Test
    void sendsNothingUntilItsIdsAreClaimed() {
        run(() -> {
            claims.wins = () -> false;
            assertThat(send(1)).containsExactly("Deferred");
            claims.wins = () -> true;
            claims.isDown = () -> true;
            send(1);
            restart();
            assertThat(clickHouse.tokens).isEmpty();
            claims.isDown = () -> false;
            assertThat(send(1)).containsExactly("Applied");
            assertThat(claims.states.values()).containsOnly("released", "stored");
        });
    }

    @Test
    void parksThePiecesOfASealWhoseBodyIsDamaged() {
        run(() -> {
            leaveUnsettled(Mishap.LOST_REQUEST, 1, 2);
            damageJournal("id\u0006UInt64", 10);
            assertThat(send(1, 2, 3)).containsExactly("Refused", "Refused", "Applied");
            assertThat(held().summary().isInDoubt()).isTrue();
            held().resend(true);
            assertThat(send(1, 2)).containsOnly("Applied");
            assertStored(3, 1, 2);
        });
    }

    @Test
    void parksEveryOlderPieceWhenItCannotTellWhichWereSent() {
        run(() -> {
            send(1);
            leaveUnsettled(Mishap.LOST_REPLY, 2);
            damageJournal("INSERT INTO", 0);
            assertThat(send(1, 2, 3)).containsExactly("AppliedBefore", "Refused", "Refused");
            assertThatThrownBy(() -> held().discard()).hasMessageContaining("not known which pieces");
            held().resend(true);
            assertThat(send(3)).containsExactly("Applied");
            assertStored(1, 2, 3);
        });
    }

    @Test
    void needsFewQueriesForAReplicatedTableAndGivesItsSpaceBack() {
        clickHouse = new FakeClickHouse(WINDOW, true);
        run(() -> {
            LongStream.rangeClosed(1, 600).forEach(this::send);
            assertThat(clickHouse.observations).isLessThan(5);
            assertThat(journal().toFile().length()).isGreaterThan(256 << 10);
            FakeMachine.pauseUntil(() -> journal().toFile().length() < 100);
        });
    }

    private void run(FakeMachine.Scenario scenario) {
        machine.run(() -> {
            restart();
            scenario.run();
        });
    }

    private void restart() throws IOException {
        if (writer != null) {
            writer.close();
        }
        Clock clock = machine.clock();
        InsertSender.Factory senders = new InsertSender.Factory(clickHouse, catalog, new ReplicaBreakers(clock));
        writer = new ClickHouseWriter(
                folder,
                new ClickHouseWriter.Dependencies(
                        catalog,
                        senders,
                        claims,
                        new ReceiptStore(folder.resolveSibling("receipts"), new UUID(0, 0), List.of(), clock),
                        new MemoryBudget(1 << 30),
                        clock,
                        machine.scheduler()));
        writer.start();
    }

    /** The first replica goes down with the insert. */
    private void leaveUnsettled(Mishap mishap, long... ids) {
        clickHouse.mishaps = () -> clickHouse.down.add("1a") ? mishap : Mishap.NONE;
        assertThat(send(ids)).containsOnly("Unknown");
        clickHouse.next();
    }

    /** Flips a bit this far after the last occurrence of a text. */
    private void damageJournal(String text, int offset) throws IOException {
        writer.close();
        writer = null;
        byte[] bytes = Files.readAllBytes(journal());
        bytes[new String(bytes, StandardCharsets.ISO_8859_1).lastIndexOf(text) + offset] ^= 1;
        Files.write(journal(), bytes);
        clickHouse.down.clear();
        restart();
    }

    private Path journal() {
        return new SealFolder(folder, destination, FakeClickHouse.TABLE).journal();
    }

    /** Sends a piece for each number, with that number as its only row, and returns the kinds of their outcomes. */
    private List<String> send(long... numbers) {
        List<Batch.Item> items = LongStream.of(numbers)
                .mapToObj(number -> new Batch.Item(number, PackedPiece.of(pieceOf(number))))
                .toList();
        return writer.send(destination, new Batch(SOURCE, 0, 0, items)).stream()
                .map(outcome -> outcome.getClass().getSimpleName())
                .toList();
    }

    private Piece pieceOf(long id) {
        return new Piece(
                new UUID(0, id),
                0,
                FakeClickHouse.TABLE,
                catalog.schema().version(),
                Instant.EPOCH,
                new BlockIdentity(BlockIdentity.Kind.NONE, Hash128.ZERO, 0, Set.of()),
                PiecePlacement.FIXED,
                Map.of(),
                new Block(List.of(new Field("id", SimpleType.UINT64)), List.of(new LongColumn(new long[] {id})), 1),
                Piece.NO_OFFSETS);
    }

    private HeldBatches.HeldBatch held() {
        assertThat(writer.list()).hasSize(1);
        return writer.list().get(0);
    }

    private FakeClickHouse.Server server() {
        return clickHouse.server("1a");
    }

    private void assertStored(long... ids) {
        List<Long> expected = LongStream.of(ids).boxed().toList();
        assertThat(server().table().rows).isEqualTo(expected);
        assertThat(server().view().rows).isEqualTo(expected);
    }
}
