package io.shardgate.gateway.clickhouse.dedup;

import static io.shardgate.gateway.clickhouse.dedup.Gateways.shard;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.Deadline;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.testkit.zookeeper.FakeZooKeeper;
import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** How gateways agree through ZooKeeper on who owns an ID. */
class SharedIdsTest {
    private static final PieceOutcome STORED = new PieceOutcome.Applied(1, 0, false);
    private static final PieceOutcome DUPLICATE = new PieceOutcome.Applied(0, 1, false);
    private static final String LOG = "/block-ids/db:events";

    private final Gateways world = new Gateways(1);

    @Test
    void grantsAnIdToTheFirstOfTwoGatewaysThatFoundItNew() {
        world.run(() -> {
            Gateways.Gateway one = world.sharing("one");
            Gateways.Gateway two = world.sharing("two");
            Gateways.Seal loser = world.seal(shard(1), two.screen(shard(1), world.rows(1)));
            Gateways.Seal bystander = world.seal(shard(2), two.screen(shard(2), world.rows(1)));
            Gateways.Seal winner = one.claim(shard(1), world.rows(1));
            assertThat(two.filter.claim(loser.claim())).isFalse();
            assertThat(two.filter.claim(bystander.claim())).isTrue();
            two.filter.release(loser.claim());
            one.restart();
            assertThat(one.filter.claim(winner.claim())).isTrue();
            one.store(winner);
            assertThat(two.deliver(shard(1), world.rows(1))).isEqualTo(DUPLICATE);
            assertThat(world.sharing("late").deliver(shard(1), world.rows(1))).isEqualTo(DUPLICATE);
        });
    }

    @Test
    void parksARetryWhoseFirstTryLiesOnADeadGateway() {
        world.run(() -> {
            Gateways.Gateway dead = world.sharing("dead");
            Gateways.Gateway other = world.sharing("other");
            Gateways.Seal seal = dead.claim(shard(1), world.rows(1));
            dead.process.kill();
            assertThat(other.deliver(shard(1), world.rows(1))).isInstanceOf(PieceOutcome.Deferred.class);
            assertThat(other.deliver(shard(1), world.rows(2))).isEqualTo(STORED);
            // The time for which the shard is down, and nothing is screened, does not count.
            Deadline.sleep(Duration.ofHours(1));
            for (int minute = 0; minute < ClaimWaits.PATIENCE.toMinutes(); minute++) {
                assertThat(other.deliver(shard(1), world.rows(1))).isInstanceOf(PieceOutcome.Deferred.class);
                Deadline.sleep(Duration.ofMinutes(1));
            }
            assertThat(other.deliver(shard(1), world.rows(1))).isInstanceOf(PieceOutcome.Refused.class);
            dead.start();
            dead.store(seal);
            assertThat(other.deliver(shard(1), world.rows(1))).isEqualTo(DUPLICATE);
        });
    }

    @Test
    void keepsEntriesForAGatewayThatIsDownUntilItHasReadThem() {
        world.maxLogBytes = 1 << 30;
        world.run(() -> {
            Gateways.Gateway busy = world.sharing("busy");
            Gateways.Gateway down = world.sharing("down");
            busy.deliver(shard(1), world.rows(0));
            down.maintenance.start();
            Deadline.sleep(Duration.ofSeconds(1));
            down.process.kill();
            Piece queued = world.rows(1);
            LongStream.range(1, 1100).forEach(id -> busy.deliver(shard(1), world.rows(id)));
            Deadline.sleep(Duration.ofHours(3));
            busy.maintenance.start();
            Deadline.sleep(Duration.ofSeconds(5));
            assertThat(busy.connection.exists(LOG + "/1", null)).isFalse();
            assertThat(busy.connection.exists(LOG + "/2", null)).isTrue();

            down.start();
            assertThat(down.deliver(shard(1), queued)).isEqualTo(DUPLICATE);
            down.maintenance.start();
            Deadline.sleep(Duration.ofMinutes(2));
            assertThat(busy.connection.children(LOG, null)).hasSize(2000 + 1);
        });
    }

    @Test
    void neverGuessesAboutPiecesThatWaitedWhileTheLogOverflowed() {
        world.maxLogBytes = 5000;
        world.run(() -> {
            Gateways.Gateway busy = world.sharing("busy");
            Piece retried = world.rows(1);
            Piece single = world.rows(100);
            Deadline.sleep(Duration.ofSeconds(1));
            LongStream.range(1, 20).forEach(id -> busy.deliver(shard(1), world.rows(id)));
            busy.maintenance.start();
            Deadline.sleep(Duration.ofSeconds(1));
            assertThat(busy.connection.children(LOG, null)).hasSizeLessThan(13);
            assertThat(busy.deliver(shard(1), retried)).isEqualTo(DUPLICATE);
            assertThat(busy.maintenance.problems()).isEmpty();

            Gateways.Gateway behind = world.sharing("behind");
            assertThat(behind.deliver(shard(1), retried)).isInstanceOf(PieceOutcome.Refused.class);
            assertThat(behind.deliver(shard(1), single)).isEqualTo(STORED);
            assertThat(behind.maintenance.problems()).singleElement().asString().contains("db.events", "log-size");
        });
    }

    @Test
    void pollsAnIdleLogOnceAMinuteUntilItIsUsedAgain() {
        world.maxLogBytes = 5000;
        world.run(() -> {
            Gateways.Gateway writer = world.sharing("writer");
            Gateways.Gateway follower = world.sharing("follower");
            writer.deliver(shard(1), world.rows(0));
            follower.maintenance.start();
            Deadline.sleep(Duration.ofSeconds(625));

            // Only the follower trims, so the log's length shows whether it has polled.
            LongStream.range(1, 20).forEach(id -> writer.deliver(shard(1), world.rows(id)));
            Deadline.sleep(Duration.ofSeconds(5));
            assertThat(writer.connection.children(LOG, null)).hasSize(2 * 20 + 1);
            Deadline.sleep(Duration.ofMinutes(1));
            assertThat(writer.connection.children(LOG, null)).hasSizeLessThan(13);

            LongStream.range(20, 40).forEach(id -> writer.deliver(shard(1), world.rows(id)));
            Deadline.sleep(Duration.ofSeconds(5));
            assertThat(writer.connection.children(LOG, null)).hasSizeLessThan(13);
            assertThat(follower.deliver(shard(1), world.rows(1))).isEqualTo(DUPLICATE);
            assertThat(follower.maintenance.problems()).isEmpty();
        });
    }

    @Test
    void keepsItsIdsWhenItGetsAZooKeeperAndWhenThatLosesItsData() {
        world.run(() -> {
            Gateways.Gateway gateway = world.alone();
            gateway.deliver(shard(1), world.rows(1));
            gateway.isShared = true;
            gateway.restart();
            gateway.deliver(shard(1), world.rows(2));
            world.zooKeeper = new FakeZooKeeper(world.zooKeeper.clock());
            gateway.restart();
            assertThat(LongStream.of(1, 2, 3).mapToObj(id -> gateway.deliver(shard(1), world.rows(id))))
                    .containsExactly(DUPLICATE, DUPLICATE, STORED);
            assertThat(world.sharing("other").deliver(shard(1), world.rows(3))).isEqualTo(DUPLICATE);
        });
    }
}
