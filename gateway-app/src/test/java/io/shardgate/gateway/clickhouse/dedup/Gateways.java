package io.shardgate.gateway.clickhouse.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.ShardSlots;
import io.shardgate.column.LongColumn;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimRegistry;
import io.shardgate.gateway.clickhouse.delivery.RetryFilter;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import io.shardgate.store.KeyValueStore;
import io.shardgate.testkit.disk.FakeDisk;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeProcess;
import io.shardgate.testkit.runtime.FakeWallClock;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.testkit.zookeeper.FakeZooKeeper;
import io.shardgate.testkit.zookeeper.FakeZooKeeperClient;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/** Gateways on fake disks, with one fake ZooKeeper and one table behind them. */
final class Gateways {
    /** The weights of the epochs 0 and 1. */
    static final List<List<Integer>> WEIGHTS = List.of(List.of(1, 1), List.of(1, 1, 1));

    private static final ShardRouting ROUTING = new ShardRouting(
            new ClusterDefinition(1, WEIGHTS.get(1), InternalReplication.AUTO),
            1,
            true,
            null,
            List.of(new ShardRouting.Epoch(0, WEIGHTS.get(0), 0, Set.of())),
            List.of());

    final FaultInjector faults;
    final EventLoop loop;
    final Clock clock;
    final FakeTable table = new FakeTable();
    FakeZooKeeper zooKeeper;
    long maxLogBytes = 1 << 20;
    private int seals;

    /** What delivery keeps on its disk for one batch. */
    record Seal(RetryFilter.Claim claim, List<Long> rows) {}

    final class Gateway implements ClaimMaintenance.Needs {
        final FakeDisk disk;
        FakeProcess process;
        FakeZooKeeperClient connection;
        IdRetryFilter filter;
        ClaimMaintenance maintenance;
        Optional<Instant> oldestQueued = Optional.empty();
        long minIds;
        boolean isShared;

        private Gateway(String name, boolean isShared) {
            disk = new FakeDisk(Path.of("/" + name), faults);
            this.isShared = isShared;
            start();
        }

        void start() {
            process = loop.newProcess();
            connection = new FakeZooKeeperClient(zooKeeper, loop, faults, process, disk.toString());
            KeyValueStore store = disk.blockIds(process);
            ClaimRegistry registry = isShared
                    ? ClaimRegistry.shared(store, connection, maxLogBytes, clock)
                    : ClaimRegistry.local(store, clock);
            filter = new IdRetryFilter(registry, table, () -> ROUTING);
            maintenance = new ClaimMaintenance(registry, this, clock, loop.schedulerFor(process));
        }

        void restart() {
            disk.losePower(process);
            start();
        }

        List<RetryFilter.Verdict> screen(Destination destination, Piece... pieces) {
            return filter.screen(destination, FakeTable.NAME, FakeTable.serverFor("any"), List.of(pieces));
        }

        /** Stores a seal whose claim has been granted. */
        void store(Seal seal) {
            table.insert(seal.claim().token(), seal.claim().destination(), seal.rows());
            filter.stored(seal.claim(), FakeTable.serverFor(seal.claim().token()), Duration.ZERO, Optional.empty());
        }

        /** Screens, seals and claims a piece that must be new. */
        Seal claim(Destination destination, Piece piece) {
            Seal seal = seal(destination, screen(destination, piece));
            assertThat(filter.claim(seal.claim())).isTrue();
            return seal;
        }

        PieceOutcome deliver(Destination destination, Piece piece) {
            List<RetryFilter.Verdict> verdicts = screen(destination, piece);
            if (verdicts.get(0) instanceof RetryFilter.Answer answer) {
                return answer.outcome();
            }
            Seal seal = seal(destination, verdicts);
            assertThat(filter.claim(seal.claim())).isTrue();
            store(seal);
            return new PieceOutcome.Applied(
                    seal.rows().size(), piece.rows().rows() - seal.rows().size(), false);
        }

        @Override
        public Optional<Instant> oldestQueued(TableName name) {
            return oldestQueued;
        }

        @Override
        public long minIds(TableName name) {
            return minIds;
        }
    }

    Gateways(long seed) {
        faults = new FaultInjector(seed);
        loop = new EventLoop(faults);
        FakeWallClock wall = new FakeWallClock(faults, "all");
        clock = wall.withZone(ZoneOffset.UTC);
        zooKeeper = new FakeZooKeeper(wall);
    }

    void run(Runnable scenario) {
        boolean[] hasFinished = {false};
        Optional<Throwable> failure = loop.run(() -> {
            scenario.run();
            hasFinished[0] = true;
        });
        if (failure.isPresent()) {
            throw new AssertionError(String.join("\n", faults.trace()), failure.get());
        }
        assertThat(hasFinished[0]).as("the scenario has run to its end").isTrue();
    }

    Gateway alone() {
        return new Gateway("alone", false);
    }

    Gateway sharing(String name) {
        return new Gateway(name, true);
    }

    Seal seal(Destination destination, List<RetryFilter.Verdict> verdicts) {
        List<RetryFilter.Send> sends = verdicts.stream()
                .filter(RetryFilter.Send.class::isInstance)
                .map(RetryFilter.Send.class::cast)
                .toList();
        assertThat(sends).as("the pieces to send").isNotEmpty();
        return new Seal(
                new RetryFilter.Claim(
                        "seal" + seals++,
                        destination,
                        FakeTable.NAME,
                        sends.stream().map(RetryFilter.Send::ids).toList()),
                sends.stream()
                        .flatMap(send -> FakeTable.rowsOf(send.piece()).stream())
                        .toList());
    }

    static Destination shard(int number) {
        return new Destination(number, Outbox.ANY_REPLICA);
    }

    /** A whole block that is identified by its rows. */
    Piece rows(long... values) {
        return piece(
                new BlockIdentity(BlockIdentity.Kind.DERIVED, Hash128.of(Arrays.toString(values)), 0, Set.of()),
                values);
    }

    /** Some rows of a block that has a token. */
    Piece token(String token, long digest, long... values) {
        return piece(new BlockIdentity(BlockIdentity.Kind.GIVEN, Hash128.of(token), digest, Set.of()), values);
    }

    /** One block of a request that has an idempotency key. */
    Piece keyed(long requestDigest, int block, long... values) {
        BlockIdentity.IdempotencyKey key = new BlockIdentity.IdempotencyKey(Hash128.of("key"), requestDigest);
        return piece(
                new BlockIdentity(
                        BlockIdentity.Kind.GIVEN,
                        Hash128.of("block" + block),
                        Arrays.hashCode(values),
                        List.of(),
                        Set.of(),
                        null,
                        key),
                values);
    }

    /** The rows of a block that an epoch's weights give to a shard. Each value is its own sharding key. */
    static Piece routed(Piece block, int epoch, int shard) {
        LongColumn keys = (LongColumn) block.rows().column(0);
        ShardSlots slots = new ShardSlots(WEIGHTS.get(epoch));
        BitSet own = new BitSet();
        IntStream.range(0, keys.size())
                .filter(row -> slots.shardOf(keys.get(row)) == shard)
                .forEach(own::set);
        return block.withPlacement(new PiecePlacement(PiecePlacement.Mode.BACKGROUND, epoch, keys))
                .filter(own);
    }

    Piece piece(BlockIdentity identity, long... values) {
        Block rows =
                new Block(List.of(new Field("id", SimpleType.UINT64)), List.of(new LongColumn(values)), values.length);
        return new Piece(
                new UUID(0, 0),
                0,
                FakeTable.NAME,
                1,
                clock.instant(),
                identity,
                PiecePlacement.FIXED,
                Map.of(),
                rows,
                Piece.NO_OFFSETS);
    }
}
