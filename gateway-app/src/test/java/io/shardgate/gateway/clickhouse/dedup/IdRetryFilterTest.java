package io.shardgate.gateway.clickhouse.dedup;

import static io.shardgate.gateway.clickhouse.dedup.Gateways.routed;
import static io.shardgate.gateway.clickhouse.dedup.Gateways.shard;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorKind;
import io.shardgate.gateway.clickhouse.delivery.RetryFilter;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What one gateway makes of retries, tokens and keys. */
class IdRetryFilterTest {
    private static final PieceOutcome STORED = new PieceOutcome.Applied(1, 0, false);
    private static final PieceOutcome DUPLICATE = new PieceOutcome.Applied(0, 1, false);
    private static final PieceOutcome CONFLICT = new PieceOutcome.Applied(0, 1, true);

    private final Gateways world = new Gateways(1);

    private void alone(Consumer<Gateways.Gateway> scenario) {
        world.run(() -> scenario.accept(world.alone()));
    }

    @Test
    void dropsARetryAfterAPowerFailureAndStoresAReload() {
        alone(gateway -> {
            assertThat(gateway.deliver(shard(1), world.rows(1))).isEqualTo(STORED);
            gateway.restart();
            assertThat(gateway.deliver(shard(1), world.rows(1))).isEqualTo(DUPLICATE);
            world.table.truncate();
            assertThat(gateway.deliver(shard(1), world.rows(1))).isEqualTo(STORED);
            assertThat(gateway.deliver(shard(1), world.rows(1))).isEqualTo(DUPLICATE);
            assertThat(gateway.filter.duplicates()).isEqualTo(2);
        });
    }

    @Test
    void takesAnotherOrderForAnotherBlockWhereTheLastRowWins() {
        alone(gateway -> {
            Function<Long, Piece> inOrder = order ->
                    world.piece(new BlockIdentity(BlockIdentity.Kind.DERIVED, Hash128.of("rows"), order, Set.of()), 1);
            assertThat(Stream.of(3L, 5L, 3L).map(order -> gateway.deliver(shard(1), inOrder.apply(order))))
                    .containsExactly(STORED, STORED, DUPLICATE);
        });
    }

    @Test
    void keepsAnIdForEachShardAndEachReplicaThatGetsACopy() {
        alone(gateway -> {
            List<Destination> all = List.of(new Destination(1, "a"), new Destination(1, "b"), shard(2));
            all.forEach(each -> assertThat(gateway.deliver(each, world.rows(1))).isEqualTo(STORED));
            all.forEach(each -> assertThat(gateway.deliver(each, world.rows(1))).isEqualTo(DUPLICATE));
        });
    }

    @Test
    void putsOffAPieceThatRepeatsOneOfItsOwnBatch() {
        alone(gateway -> assertThat(gateway.screen(
                        shard(1),
                        world.rows(1),
                        world.rows(2),
                        world.rows(1),
                        world.keyed(7, 0, 3),
                        world.keyed(7, 1, 4),
                        world.keyed(8, 2, 5)))
                .extracting(verdict -> verdict instanceof RetryFilter.Later)
                .containsExactly(false, false, true, false, false, true));
    }

    @Test
    void makesARetryWaitForItsFirstTryAndStoresItIfThatIsRefused() {
        alone(gateway -> {
            Gateways.Seal first = gateway.claim(shard(1), world.rows(1));
            assertThat(gateway.deliver(shard(1), world.rows(1))).isInstanceOf(PieceOutcome.Deferred.class);
            gateway.filter.release(first.claim());
            assertThat(gateway.deliver(shard(1), world.rows(1))).isEqualTo(STORED);
            assertThat(gateway.filter.claim(first.claim())).isFalse();
        });
    }

    @Test
    void keepsNoIdsOfTheTriesThatWereRefused() {
        alone(gateway -> {
            gateway.minIds = 2;
            gateway.deliver(shard(1), world.rows(1));
            for (int i = 0; i < 10; i++) {
                gateway.filter.release(gateway.claim(shard(1), world.rows(2)).claim());
            }
            assertThat(gateway.deliver(shard(1), world.rows(2))).isEqualTo(STORED);
            Deadline.sleep(Duration.ofHours(2));
            gateway.maintenance.start();
            Deadline.sleep(Duration.ofMinutes(2));
            assertThat(gateway.deliver(shard(1), world.rows(1))).isEqualTo(DUPLICATE);
            assertThat(gateway.deliver(shard(1), world.rows(2))).isEqualTo(DUPLICATE);
        });
    }

    @Test
    void parksTheRetryOfAPieceInDoubtUntilThatIsDiscarded() {
        alone(gateway -> {
            Gateways.Seal first = gateway.claim(shard(1), world.rows(1));
            gateway.filter.held(first.claim());
            assertThat(gateway.deliver(shard(1), world.rows(1))).isInstanceOf(PieceOutcome.Refused.class);
            gateway.filter.release(first.claim());
            assertThat(gateway.deliver(shard(1), world.rows(1))).isEqualTo(STORED);
        });
    }

    @Test
    void letsTheHalvesOfARefusedBatchClaimItsIds() {
        alone(gateway -> {
            List<RetryFilter.Verdict> verdicts = gateway.screen(shard(1), world.keyed(7, 0, 1), world.keyed(7, 1, 2));
            Gateways.Seal whole = world.seal(shard(1), verdicts);
            assertThat(gateway.filter.claim(whole.claim())).isTrue();
            gateway.filter.release(whole.claim());
            assertThat(verdicts)
                    .allMatch(half -> gateway.filter.claim(
                            world.seal(shard(1), List.of(half)).claim()));
        });
    }

    @Test
    void reportsAReusedTokenOnAShardThatGotNoneOfItsFirstRows() {
        alone(gateway -> {
            gateway.deliver(shard(2), world.token("t", 10));
            assertThat(gateway.deliver(shard(2), world.token("t", 20, 2))).isEqualTo(CONFLICT);
            assertThat(gateway.deliver(shard(1), world.token("t", 10, 1))).isEqualTo(STORED);
            assertThat(gateway.deliver(shard(1), world.token("t", 10, 1))).isEqualTo(DUPLICATE);
            assertThat(gateway.deliver(shard(1), world.token("t", 30, 3))).isEqualTo(CONFLICT);
            assertThat(gateway.deliver(shard(2), world.token("t", 20, 2))).isEqualTo(CONFLICT);
            assertThat(gateway.filter.conflicts()).isEqualTo(3);

            world.table.truncate();
            assertThat(gateway.deliver(shard(2), world.token("t", 20, 2))).isEqualTo(STORED);
        });
    }

    @Test
    void refusesAnyBlockOfAnotherRequestUnderAUsedKey() {
        alone(gateway -> {
            assertThat(gateway.deliver(shard(1), world.keyed(7, 0, 1))).isEqualTo(STORED);
            assertThat(gateway.deliver(shard(1), world.keyed(7, 1, 2))).isEqualTo(STORED);
            assertThat(gateway.deliver(shard(1), world.keyed(7, 1, 2))).isEqualTo(DUPLICATE);
            assertThat(gateway.deliver(shard(1), world.keyed(8, 2, 3)))
                    .isInstanceOfSatisfying(
                            PieceOutcome.Refused.class,
                            refused -> assertThat(refused.reason().kind()).isEqualTo(ErrorKind.KEY_REUSED));
            world.table.truncate();
            assertThat(gateway.deliver(shard(1), world.keyed(8, 2, 3))).isEqualTo(STORED);
        });
    }

    @Test
    void completesAFirstTryThatReachedOneShardUnderOtherWeights() {
        alone(gateway -> {
            Piece block = world.rows(0, 1, 2, 3, 4, 5);
            gateway.deliver(shard(1), routed(block, 0, 1));
            IntStream.of(1, 2, 3).forEach(number -> gateway.deliver(shard(number), routed(block, 1, number)));
            assertThat(gateway.deliver(shard(2), routed(block, 0, 2))).isEqualTo(new PieceOutcome.Applied(0, 3, false));
            assertThat(world.table.rows()).containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L, 5L);
        });
    }

    @Test
    void parksAPieceWithoutKeysThatMeetsATryUnderOtherWeights() {
        alone(gateway -> {
            Piece block = world.rows(0, 1, 2, 3, 4, 5);
            gateway.deliver(shard(3), routed(block, 1, 3));
            Piece late = routed(block, 0, 1).withPlacement(new PiecePlacement(PiecePlacement.Mode.BACKGROUND, 0));
            assertThat(gateway.deliver(shard(1), late))
                    .isInstanceOfSatisfying(
                            PieceOutcome.Refused.class,
                            refused -> assertThat(refused.reason()).hasMessageContaining("weights [1, 1, 1]"));
        });
    }

    @Test
    void keepsTheIdsThatAQueuedInsertMayNeedAndTheLastOfTheOthers() {
        alone(gateway -> {
            gateway.minIds = 1;
            gateway.oldestQueued = Optional.of(world.clock.instant());
            gateway.deliver(shard(1), world.rows(1));
            gateway.deliver(shard(1), world.rows(2));
            Deadline.sleep(Duration.ofHours(2));
            gateway.maintenance.start();
            Deadline.sleep(Duration.ofMinutes(2));
            assertThat(gateway.deliver(shard(1), world.rows(1))).isEqualTo(DUPLICATE);

            gateway.oldestQueued = Optional.empty();
            Deadline.sleep(Duration.ofMinutes(2));
            assertThat(gateway.deliver(shard(1), world.rows(2))).isEqualTo(DUPLICATE);
            assertThat(gateway.deliver(shard(1), world.rows(1))).isEqualTo(STORED);
        });
    }
}
