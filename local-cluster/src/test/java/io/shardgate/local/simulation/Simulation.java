package io.shardgate.local.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.disk.DataFolder;
import io.shardgate.local.simulation.keeper.Ensemble;
import io.shardgate.local.simulation.world.Dice;
import io.shardgate.local.simulation.world.Fault;
import io.shardgate.local.simulation.world.Loop;
import io.shardgate.local.simulation.world.MachineClock;
import io.shardgate.query.QueryEngine;
import io.shardgate.work.Deadline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seeded run of the real queue, delivery, commit, merge and replication code, on a fake clock, network, disk and
 * ZooKeeper: two storms of faults under load, each followed by calm until all has drained, and then the {@link Invariants}.
 */
final class Simulation {
    private static final int SHARDS = 2;
    private static final int REPLICAS = 2;
    private static final int PRODUCERS = 3;
    private static final Duration STORM = Duration.ofSeconds(6);
    private static final Duration TICK = Duration.ofMillis(500);
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final ClusterDefinition DEFINITION =
            new ClusterDefinition(1, Collections.nCopies(SHARDS, 1), InternalReplication.AUTO);

    private final Dice dice;
    private final Loop loop;
    private final Machine.Site site;
    private final Tables tables;
    private final Map<String, Machine<ShardNode>> nodes = new TreeMap<>();
    private final List<Machine<Gateway>> gateways = new ArrayList<>();
    private final Set<String> leaders = new TreeSet<>();
    private Operator operator;
    private MachineClock unreliableClock;

    Simulation(long seed, Path root, QueryEngine engine) {
        dice = new Dice(seed);
        loop = new Loop(dice);
        site = new Machine.Site(loop, dice, new Ensemble(new MachineClock(dice, "ZooKeeper")), root, engine);
        tables = Tables.by(dice);
    }

    Dice dice() {
        return dice;
    }

    /** The first thing that went wrong. */
    Optional<Throwable> run() {
        return loop.run(() -> {
            dice.note(tables.toString());
            build();
            Producers producers = new Producers(dice, tables, gateways);
            storm(producers);
            // A change of the weights seldom completes in a storm. After this calm, old inserts come again under it.
            operator.upgrade();
            operator.changeWeights();
            calm();
            storm(producers);
            calm();
            check(new Invariants(producers.sent(), operator.truncatedAtVersion()));
        });
    }

    private void build() {
        operator = new Operator(site, DEFINITION, tables.areExactInFormat1() && dice.chance(0.25));
        Network network = new Network(loop, dice, nodes);
        for (int shard = 1; shard <= SHARDS; shard++) {
            for (int replica = 1; replica <= REPLICAS; replica++) {
                DataFolder.Owner self = new DataFolder.Owner("my_cluster", shard, nameOf(shard, replica));
                nodes.put(
                        self.replica(),
                        new Machine<>(
                                self.replica(),
                                site,
                                boot -> ShardNode.start(
                                        boot, self, network, () -> leaders.contains(self.replica()), site.engine())));
            }
        }
        for (int number = dice.oneOf(List.of(1, 1, 2)); number > 0; number--) {
            gateways.add(new Machine<>("gateway" + number, site, boot -> Gateway.start(boot, DEFINITION, network)));
        }

        unreliableClock = dice.chance(0.2)
                ? site.ensemble().clock()
                : dice.oneOf(machines()).clock();
        Deadline.pause(TICK);
        operator.define(tables.create());
    }

    private void storm(Producers producers) {
        dice.startFaults();
        Deadline end = Deadline.after(STORM);
        List<Future<?>> actors = new ArrayList<>();
        for (int i = 0; i < PRODUCERS; i++) {
            actors.add(inBackground(() -> producers.produceUntil(end)));
        }
        actors.add(inBackground(() -> repeatUntil(end, this::operate)));
        repeatUntil(end, () -> {
            machines().forEach(machine -> machine.strike(0.02));
            unreliableClock.strike(0.2);
            dice.oneOf(machines()).restartIfFailed();
            elect();
        });
        dice.endFaults();
        machines().forEach(Machine::restartIfFailed);
        elect();
        actors.forEach(actor -> assertThat(Deadline.after(PATIENCE).await(actor))
                .as("no request hangs")
                .isPresent());
    }

    private void operate() {
        switch (dice.random().nextInt(24)) {
            case 0, 1 -> operator.define(Tables.WIDEN_DISTRIBUTED);
            case 2, 3, 4 -> operator.define(Tables.RECREATE_DISTRIBUTED);
            case 5 -> operator.define(dice.chance(0.5) ? Tables.WIDEN_LOCAL : tables.truncate());
            case 6, 7 -> attempt(dice.oneOf(gateways), Gateway::replay);
            case 8, 9, 10, 11 -> attempt(dice.oneOf(List.copyOf(nodes.values())), node -> node.optimize(Tables.LOCAL));
            case 12, 13, 14 -> operator.changeWeights();
            case 15, 16, 17 -> operator.upgrade();
            default -> {}
        }
    }

    private void elect() {
        if (leaders.isEmpty() || dice.chance(0.2)) {
            leaders.clear();
            IntStream.rangeClosed(1, SHARDS)
                    .forEach(
                            shard -> leaders.add(nameOf(shard, 1 + dice.random().nextInt(REPLICAS))));
        }
        if (dice.strikes(Fault.TWO_LEADERS, 0.1, "every shard")) {
            leaders.addAll(nodes.keySet());
        }
    }

    private void calm() {
        if (dice.chance(0.3)) {
            dice.note("The power fails everywhere");
            machines().forEach(Machine::losePower);
        }
        operator.define(Tables.WIDEN_LOCAL);
        Deadline.pause(Network.LATEST);
        Deadline deadline = Deadline.after(PATIENCE);
        while (!gateways.stream()
                .allMatch(machine -> machine.running().map(Gateway::isDrained).orElse(false))) {
            assertThat(deadline.hasPassed())
                    .as(() -> "the queues drain: "
                            + gateways.stream()
                                    .map(machine -> machine.running()
                                            .map(gateway -> gateway.queues().statuses()))
                                    .toList())
                    .isFalse();
            Deadline.pause(TICK);
        }
    }

    private void check(Invariants invariants) {
        List<Invariants.Copy> all = new ArrayList<>();
        for (int shard = 1; shard <= SHARDS; shard++) {
            Set<List<Long>> copies = new HashSet<>();
            for (int replica = 1; replica <= REPLICAS; replica++) {
                String name = nameOf(shard, replica);
                ShardNode node = nodes.get(name).running().orElseThrow(() -> new AssertionError(name + " is not up"));
                List<Long> stored = node.idsIn("events_local");
                dice.note(name + " holds " + stored);
                all.add(new Invariants.Copy(name, shard, stored));
                copies.add(stored);
                if (tables.hasView()) {
                    assertThat(node.idsIn("copy"))
                            .as("%s's view agrees with its source", name)
                            .isEqualTo(stored);
                }
            }
            // Replicas of any other table may differ in what was never acknowledged.
            assertThat(!tables.isReplicated() || copies.size() == 1)
                    .as("the replicas agree: %s", copies)
                    .isTrue();
        }
        invariants.check(all);
    }

    private <A extends Machine.Probed> void attempt(Machine<A> machine, Function<A, Object> command) {
        machine.serve(command).ifPresent(answer -> Deadline.NEVER.await(answer.exceptionally(failure -> failure)));
    }

    private Future<?> inBackground(Runnable actor) {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        loop.after(Duration.ZERO, loop.outside(), () -> {
            actor.run();
            done.complete(true);
        });
        return done;
    }

    private void repeatUntil(Deadline end, Runnable step) {
        while (!end.hasPassed()) {
            step.run();
            Deadline.pause(dice.upTo(TICK.multipliedBy(2)));
        }
    }

    private List<Machine<?>> machines() {
        return Stream.<Machine<?>>concat(gateways.stream(), nodes.values().stream())
                .toList();
    }

    private static String nameOf(int shard, int replica) {
        return "s" + shard + "r" + replica;
    }
}
