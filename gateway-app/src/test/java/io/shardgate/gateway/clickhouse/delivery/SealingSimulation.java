package io.shardgate.gateway.clickhouse.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.auth.User;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.delivery.FakeClickHouse.Mishap;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.gateway.fixture.FakeMirror;
import io.shardgate.gateway.fixture.FixedCluster;
import io.shardgate.insert.InsertBody;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.Receipt;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.Fault;
import io.shardgate.testkit.runtime.FaultInjector;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * One seeded run of two gateways in front of two shards. Producers never retry, so only seals and marks protect their
 * rows. Each row has an ID of its own, and some are refused by a constraint or, for a time, by the view.
 */
final class SealingSimulation {
    private static final int STEPS = 60;
    private static final List<String> REPLICAS = List.of("1a", "2a");

    private final FaultInjector faults;
    private final EventLoop loop;
    private final FakeClickHouse clickHouse;
    private final ClaimLedger claims = new ClaimLedger();
    private final List<SimulatedGateway> gateways = new ArrayList<>();
    private final boolean hasOtherWriters;
    private final Set<Long> acknowledged = new TreeSet<>();
    private final Set<Long> reportedFailed = new TreeSet<>();
    private long nextId;
    private int batchesInDoubt;

    SealingSimulation(long seed) {
        faults = new FaultInjector(seed);
        loop = new EventLoop(faults);
        hasOtherWriters = faults.chance(0.5);
        clickHouse = new FakeClickHouse(hasOtherWriters ? 40 : 100_000, faults.chance(0.3));
    }

    FaultInjector faults() {
        return faults;
    }

    int batchesInDoubt() {
        return batchesInDoubt;
    }

    Optional<Throwable> run(Path folder) {
        return loop.run(() -> {
            ClickHouseCatalog catalog = new FakeMirror("id UInt64", "a", List.of(1, 1));
            for (String name : List.of("gateway1", "gateway2")) {
                gateways.add(new SimulatedGateway(folder.resolve(name), loop, faults, catalog, clickHouse, claims));
            }
            clickHouse.constraint = id -> !isRefused(id);
            clickHouse.hasQueryLog = faults.chance(0.3);
            clickHouse.mishaps = this::mishap;
            claims.wins = () -> !faults.injects(Fault.TWO_LEADERS, 0.05, "a claim");
            claims.isDown = () -> faults.injects(Fault.DISCONNECTION, 0.03, "ZooKeeper");
            faults.startFaults();
            for (int step = 0; step < STEPS; step++) {
                work();
                disturb();
                Deadline.sleep(faults.upTo(Duration.ofMillis(300)));
            }
            faults.endFaults();
            clickHouse.down.clear();
            clickHouse.viewAccepts = id -> true;
            awaitRest();
            // Whatever the gateways have done must also hold for their next start.
            gateways.forEach(SimulatedGateway::losePower);
            awaitRest();
            REPLICAS.forEach(replica -> clickHouse.server(replica).table().takeBlocks(hasOtherWriters ? 40 : 0));
            clickHouse.deliverDelayed();
            check();
        });
    }

    private static boolean isRefused(long id) {
        return id % 1000 == 77;
    }

    private Mishap mishap() {
        if (faults.injects(Fault.LOST_REQUEST, 0.08, "an insert")) {
            return faults.oneOf(List.of(Mishap.LOST_REQUEST, Mishap.error(241), Mishap.error(202)));
        }
        if (faults.injects(Fault.LOST_REPLY, 0.12, "an insert")) {
            return faults.oneOf(List.of(Mishap.LOST_REPLY, Mishap.CRASH_BEFORE_VIEW));
        }
        return faults.injects(Fault.LATE_REQUEST, 0.08, "an insert") ? Mishap.DELAYED : Mishap.NONE;
    }

    private void work() {
        List<Long> ids = new ArrayList<>();
        for (int rows = faults.random().nextInt(1, 6); rows > 0; rows--) {
            ids.add(nextId++ + 1000L * faults.random().nextInt(3));
        }
        boolean isForeground = faults.chance(0.3);
        faults.oneOf(gateways).serve(gateway -> insert(gateway, ids, isForeground));
        if (faults.chance(0.05)) {
            faults.oneOf(gateways).serve(gateway -> {
                try {
                    gateway.parked().replay(User.UNRESTRICTED);
                } catch (IOException | ShardgateException failure) {
                    faults.record("A replay fails: " + failure.getMessage());
                }
            });
        }
    }

    private void insert(SimulatedGateway.Running gateway, List<Long> ids, boolean isForeground) {
        byte[] csv = ids.stream().map(id -> id + "\n").collect(joining()).getBytes(UTF_8);
        Settings settings =
                StatementSettings.DEFAULTS.with(Map.of(InsertSettings.FOREGROUND.name(), isForeground ? "1" : "0"));
        try {
            gateway.inserts()
                    .fromBody(
                            new InsertRequest(FixedCluster.EVENTS, List.of(), settings, false),
                            InputFormat.CSV,
                            new InsertBody(new ByteArrayInputStream(csv), csv.length, null));
            acknowledged.addAll(ids);
            faults.record("Acknowledged: " + ids);
        } catch (ShardgateException failure) {
            faults.record("Failed: " + ids + ": " + failure.message());
            if (failure.details().get("shards") instanceof List<?> shards) {
                for (Object each : shards) {
                    if (each instanceof Receipt.Shard shard && shard.state() == Receipt.State.FAILED) {
                        ids.stream().filter(id -> id % 2 == shard.shard() - 1).forEach(reportedFailed::add);
                    }
                }
            }
        }
    }

    private void disturb() {
        gateways.forEach(gateway -> gateway.injectFault(0.03));
        String replica = faults.oneOf(REPLICAS);
        if (faults.injects(Fault.SESSION_EXPIRY, 0.1, replica)) {
            clickHouse.down.add(replica);
        } else if (faults.chance(0.4)) {
            clickHouse.down.remove(replica);
        }
        if (hasOtherWriters && faults.chance(0.3)) {
            FakeClickHouse.Server server = clickHouse.server(replica);
            faults.oneOf(List.of(server.table(), server.view()))
                    .takeBlocks(faults.random().nextInt(50));
        }
        if (faults.chance(0.1)) {
            boolean isBroken = faults.chance(0.4);
            clickHouse.viewAccepts = id -> !isBroken || id % 5 != 0;
        }
        if (faults.chance(0.1)) {
            clickHouse.deliverDelayed();
        }
    }

    private void awaitRest() {
        Deadline deadline = Deadline.after(Duration.ofMinutes(5));
        do {
            assertThat(deadline.hasPassed())
                    .as("the gateways never come to rest")
                    .isFalse();
            gateways.forEach(gateway -> gateway.injectFault(0));
            Deadline.sleep(Duration.ofSeconds(10));
        } while (!gateways.stream()
                .allMatch(gateway -> gateway.running().filter(this::isAtRest).isPresent()));
    }

    private boolean isAtRest(SimulatedGateway.Running gateway) {
        return gateway.held().oldestUnsettled().isEmpty()
                && gateway.queues().statuses().stream()
                        .allMatch(queue -> queue.dataFiles() == queue.parkedFiles() + queue.inDoubtFiles());
    }

    private void check() {
        Set<Long> parked = new TreeSet<>();
        Set<Long> inDoubt = new TreeSet<>();
        for (SimulatedGateway gateway : gateways) {
            ParkedPieceAdmin admin = gateway.running().orElseThrow().parked();
            for (ParkedPieceAdmin.ParkedPieceStatus each : admin.list()) {
                faults.record("Left: " + each);
                // A power failure after a failed fsync leaves holes in a file, which the gateway must take for damage.
                boolean isDamaged = each.code() == ErrorCode.CORRUPTED_DATA.number();
                assertThat(!isDamaged || faults.injected().contains(Fault.FAILED_FSYNC))
                        .as("%s", each)
                        .isTrue();
                if (isDamaged && each.state() == Receipt.State.IN_DOUBT) {
                    continue;
                }
                List<Long> ids = idsOf(admin, each.id());
                if (each.state() == Receipt.State.IN_DOUBT) {
                    batchesInDoubt++;
                    assertThat(hasOtherWriters || each.reason().contains("restarted"))
                            .as("a reason for %s", each)
                            .isTrue();
                } else if (!isDamaged) {
                    assertThat(ids).as("%s", each).anyMatch(SealingSimulation::isRefused);
                }
                (each.state() == Receipt.State.IN_DOUBT || isDamaged ? inDoubt : parked).addAll(ids);
            }
        }
        for (int shard = 0; shard < REPLICAS.size(); shard++) {
            FakeClickHouse.Server server = clickHouse.server(REPLICAS.get(shard));
            for (FakeClickHouse.Table table : List.of(server.table(), server.view())) {
                checkRows(table.rows, shard, parked, inDoubt);
            }
        }
        assertThat(claims.states.values()).doesNotContain("claimed");
    }

    private void checkRows(List<Long> rows, int shard, Set<Long> parked, Set<Long> inDoubt) {
        List<Long> settled = rows.stream().filter(id -> !inDoubt.contains(id)).toList();
        assertThat(settled).as("doubled").doesNotHaveDuplicates();
        assertThat(rows).as("misplaced").allMatch(id -> id % 2 == shard);
        assertThat(rows)
                .as("stored although refused")
                .noneMatch(id -> parked.contains(id) || reportedFailed.contains(id));
        assertThat(acknowledged.stream().filter(id -> id % 2 == shard))
                .as("lost")
                .allMatch(id -> settled.contains(id) || parked.contains(id) || inDoubt.contains(id));
    }

    private static List<Long> idsOf(ParkedPieceAdmin admin, String id) {
        try {
            return FakeClickHouse.idsIn(admin.rows(id));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
