package io.shardgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.concurrent.Deadline;
import io.shardgate.io.DataFolder;
import io.shardgate.query.QueryEngine;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeNetwork;
import io.shardgate.testkit.runtime.FakeWallClock;
import io.shardgate.testkit.runtime.Fault;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.testkit.zookeeper.FakeZooKeeper;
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
 * ZooKeeper. It has two periods of faults under load, lets the queues drain after each, and then checks the {@link
 * Invariants}.
 */
final class Simulation {
    private static final int SHARDS = 2;
    private static final int REPLICAS = 2;
    private static final int PRODUCERS = 3;
    private static final Duration FAULT_PERIOD = Duration.ofSeconds(6);
    private static final Duration TICK = Duration.ofMillis(500);
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final ClusterDefinition DEFINITION =
            new ClusterDefinition(1, Collections.nCopies(SHARDS, 1), InternalReplication.AUTO);

    private final FaultInjector faults;
    private final EventLoop loop;
    private final Machine.Environment environment;
    private final SimulatedTables tables;
    private final Map<String, Machine<SimulatedNode>> nodes = new TreeMap<>();
    private final List<Machine<SimulatedGateway>> gateways = new ArrayList<>();
    private final Set<String> leaders = new TreeSet<>();
    private Operator operator;
    private FakeWallClock unreliableClock;

    Simulation(long seed, Path root, QueryEngine engine) {
        faults = new FaultInjector(seed);
        loop = new EventLoop(faults);
        environment = new Machine.Environment(
                loop, faults, new FakeZooKeeper(new FakeWallClock(faults, "ZooKeeper")), root, engine);
        tables = SimulatedTables.by(faults);
    }

    FaultInjector faults() {
        return faults;
    }

    /** Runs, and returns the first failure. */
    Optional<Throwable> run() {
        return loop.run(() -> {
            faults.record(tables.toString());
            build();
            Producers producers = new Producers(faults, tables, gateways);
            runWithFaults(producers);
            // A change of the weights seldom completes during faults. It does here, so the second period retries old
            // inserts under the new weights.
            operator.upgrade();
            operator.changeWeights();
            calm();
            runWithFaults(producers);
            calm();
            check(new Invariants(producers.sent(), operator.truncatedAtVersion()));
        });
    }

    private void build() {
        operator = new Operator(environment, DEFINITION, tables.areExactInFormat1() && faults.chance(0.25));
        SimulatedNetwork network = new SimulatedNetwork(loop, faults, nodes);
        for (int shard = 1; shard <= SHARDS; shard++) {
            for (int replica = 1; replica <= REPLICAS; replica++) {
                DataFolder.Owner self = new DataFolder.Owner("my_cluster", shard, nameOf(shard, replica));
                nodes.put(
                        self.replica(),
                        new Machine<>(
                                self.replica(),
                                environment,
                                resources -> SimulatedNode.start(
                                        resources,
                                        self,
                                        network,
                                        () -> leaders.contains(self.replica()),
                                        environment.engine())));
            }
        }
        for (int number = faults.oneOf(List.of(1, 1, 2)); number > 0; number--) {
            gateways.add(new Machine<>(
                    "gateway" + number,
                    environment,
                    resources -> SimulatedGateway.start(resources, DEFINITION, network)));
        }

        unreliableClock = faults.chance(0.2)
                ? environment.zooKeeper().clock()
                : faults.oneOf(machines()).clock();
        Deadline.sleep(TICK);
        operator.define(tables.create());
    }

    private void runWithFaults(Producers producers) {
        faults.startFaults();
        Deadline end = Deadline.after(FAULT_PERIOD);
        List<Future<?>> actors = new ArrayList<>();
        for (int i = 0; i < PRODUCERS; i++) {
            actors.add(inBackground(() -> producers.produceUntil(end)));
        }
        actors.add(inBackground(() -> repeatUntil(end, this::operate)));
        repeatUntil(end, () -> {
            machines().forEach(machine -> machine.injectFault(0.02));
            unreliableClock.injectFault(0.2);
            faults.oneOf(machines()).restartIfFailed();
            elect();
        });
        faults.endFaults();
        machines().forEach(Machine::restartIfFailed);
        elect();
        actors.forEach(actor -> assertThat(Deadline.after(PATIENCE).await(actor))
                .as("no request hangs")
                .isPresent());
    }

    private void operate() {
        switch (faults.random().nextInt(24)) {
            case 0, 1 -> operator.define(SimulatedTables.WIDEN_DISTRIBUTED);
            case 2, 3, 4 -> operator.define(SimulatedTables.RECREATE_DISTRIBUTED);
            case 5 -> operator.define(faults.chance(0.5) ? SimulatedTables.WIDEN_LOCAL : tables.truncate());
            case 6, 7 -> attempt(faults.oneOf(gateways), SimulatedGateway::replay);
            case 8, 9, 10, 11 ->
                attempt(faults.oneOf(List.copyOf(nodes.values())), node -> node.optimize(SimulatedTables.LOCAL));
            case 12, 13, 14 -> operator.changeWeights();
            case 15, 16, 17 -> operator.upgrade();
            case 18, 19 -> operator.defineIfUpgraded(tables.populate());
            default -> {}
        }
    }

    private void elect() {
        if (leaders.isEmpty() || faults.chance(0.2)) {
            leaders.clear();
            IntStream.rangeClosed(1, SHARDS)
                    .forEach(shard ->
                            leaders.add(nameOf(shard, 1 + faults.random().nextInt(REPLICAS))));
        }
        if (faults.injects(Fault.TWO_LEADERS, 0.1, "every shard")) {
            leaders.addAll(nodes.keySet());
        }
    }

    private void calm() {
        if (faults.chance(0.3)) {
            faults.record("The power fails everywhere");
            machines().forEach(Machine::losePower);
        }
        operator.define(SimulatedTables.WIDEN_LOCAL);
        Deadline.sleep(FakeNetwork.LONGEST_DELAY);
        Deadline deadline = Deadline.after(PATIENCE);
        while (!gateways.stream()
                .allMatch(machine ->
                        machine.running().map(SimulatedGateway::isDrained).orElse(false))) {
            assertThat(deadline.hasPassed())
                    .as(() -> "the queues drain: "
                            + gateways.stream()
                                    .map(machine -> machine.running()
                                            .map(gateway -> gateway.queues().statuses()))
                                    .toList())
                    .isFalse();
            Deadline.sleep(TICK);
        }
    }

    private void check(Invariants invariants) {
        List<Invariants.Copy> all = new ArrayList<>();
        for (int shard = 1; shard <= SHARDS; shard++) {
            Set<List<Long>> copies = new HashSet<>();
            for (int replica = 1; replica <= REPLICAS; replica++) {
                String name = nameOf(shard, replica);
                SimulatedNode node =
                        nodes.get(name).running().orElseThrow(() -> new AssertionError(name + " is not up"));
                List<Long> stored = node.idsIn("events_local");
                faults.record(name + " holds " + stored);
                all.add(new Invariants.Copy(name, shard, stored));
                copies.add(stored);
                if (operator.hasTable(SimulatedTables.POPULATED)) {
                    checkPopulated(node, name, stored);
                }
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

    /** No statement waits for the view here, so it is the leaders that must finish it. */
    private static void checkPopulated(SimulatedNode node, String name, List<Long> stored) {
        String view = SimulatedTables.POPULATED.table();
        for (Deadline deadline = Deadline.after(PATIENCE);
                node.idsIn(view).size() < stored.size() && !deadline.hasPassed(); ) {
            Deadline.sleep(PATIENCE.dividedBy(30));
        }
        assertThat(node.idsIn(view))
                .as("%s's populated view agrees with its source", name)
                .isEqualTo(stored);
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
            Deadline.sleep(faults.upTo(TICK.multipliedBy(2)));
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
