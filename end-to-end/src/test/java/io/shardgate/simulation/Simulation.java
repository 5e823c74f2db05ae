package io.shardgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.concurrent.Deadline;
import io.shardgate.io.DataFolder;
import io.shardgate.query.QueryEngine;
import io.shardgate.simulation.model.History;
import io.shardgate.simulation.model.Invariants;
import io.shardgate.simulation.model.Observation;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeNetwork;
import io.shardgate.testkit.runtime.FakeWallClock;
import io.shardgate.testkit.runtime.Fault;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.testkit.zookeeper.FakeZooKeeper;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seeded run of the real queue, delivery, commit, merge, mutation and replication code, on a fake clock, network, disk and
 * ZooKeeper. It has two periods of faults under load, lets the queues drain after each, and then checks the {@link
 * Invariants} and makes the {@link FinalChecks}.
 */
final class Simulation {
    private static final int SHARDS = 2;
    static final int REPLICAS = 2;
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
    private final History history = new History();
    private final Tally tally = new Tally();
    private Operator operator;
    private SqlClient client;
    private Inspector inspector;
    private TableChanger tableChanger;
    private ColumnChanger columnChanger;
    private long populatedAt;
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

    /** The names under which the {@link Tally} counts. */
    static List<String> operations() {
        return Stream.of(TableChanger.Kind.values(), ColumnChanger.Kind.values(), new String[] {SqlClient.KILL})
                .flatMap(Arrays::stream)
                .map(Object::toString)
                .toList();
    }

    Tally tally() {
        return tally;
    }

    /** Runs, and returns the first failure. */
    Optional<Throwable> run() {
        return loop.run(() -> {
            faults.record(tables.toString());
            build();
            Producers producers = new Producers(faults, tables, gateways, history);
            runWithFaults(producers);
            // A change of the weights seldom completes during faults. It does here, so the second period retries old
            // inserts under the new weights.
            operator.upgrade();
            operator.changeWeights();
            calm();
            runWithFaults(producers);
            calm();
            producers.checkReceipts();
            check();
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
                    resources -> SimulatedGateway.start(resources, DEFINITION, network, environment.engine())));
        }

        unreliableClock = faults.chance(0.2)
                ? environment.zooKeeper().clock()
                : faults.oneOf(machines()).clock();
        Deadline.sleep(TICK);
        operator.define(tables.create());
        client = new SqlClient(faults, machines(), network, tally);
        inspector = new Inspector(faults, tables, operator, List.copyOf(nodes.values()), history);
        tableChanger = new TableChanger(faults, tables, operator, client, history, inspector);
        columnChanger = new ColumnChanger(faults, operator, client, history);
        tableChanger.begin();
    }

    private void runWithFaults(Producers producers) {
        faults.startFaults();
        Deadline end = Deadline.after(FAULT_PERIOD);
        List<Future<?>> actors = new ArrayList<>();
        for (int i = 0; i < PRODUCERS; i++) {
            actors.add(inBackground(() -> producers.produceUntil(end)));
        }
        actors.add(inBackground(() -> repeatUntil(end, this::operate)));
        actors.add(inBackground(() -> repeatUntil(end, tableChanger::step)));
        actors.add(inBackground(() -> repeatUntil(end, columnChanger::step)));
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
            case 2, 3, 4 ->
                operator.define(schema -> columnChanger.hasBegun()
                        ? SimulatedTables.NARROW_DISTRIBUTED
                        : SimulatedTables.RECREATE_DISTRIBUTED);
            case 5 -> operator.define(SimulatedTables::widenLocal);
            case 6, 7 -> faults.oneOf(gateways).ask(SimulatedGateway::replay);
            case 8, 9, 10, 11 ->
                faults.oneOf(List.copyOf(nodes.values())).ask(node -> node.optimize(SimulatedTables.LOCAL));
            case 12, 13, 14 -> operator.changeWeights();
            case 15, 16, 17 -> operator.upgrade();
            case 18, 19 -> populate();
            default -> {}
        }
    }

    private void populate() {
        if (operator.schema().isFormat2()) {
            populatedAt = faults.now();
            operator.define(tables.populate());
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
        operator.define(SimulatedTables::widenLocal);
        // Statements seldom succeed during faults. These do, among the requests that are late and the queues' backlog.
        Deadline lastRequest = Deadline.after(FakeNetwork.LONGEST_DELAY);
        for (int statement = 0; statement < 2; statement++) {
            Deadline.sleep(faults.upTo(TICK.multipliedBy(6)));
            tableChanger.step();
        }
        Deadline.sleep(lastRequest.remaining());
        await(
                () -> "the mutations end, once those that fail are killed: "
                        + nodes.values().stream()
                                .map(machine -> machine.running().map(SimulatedNode::openMutations))
                                .toList(),
                () -> {
                    client.killFailingMutations();
                    return nodes.values().stream()
                            .allMatch(machine ->
                                    machine.ask(SimulatedNode::isIdle).orElse(false));
                });
        await(() -> "the change of the columns is completed", columnChanger::finish);
        await(
                () -> "the queues drain: "
                        + gateways.stream()
                                .map(machine -> machine.running()
                                        .map(gateway -> gateway.queues().statuses().stream()
                                                .filter(queue -> queue.dataFiles() > 0)
                                                .map(queue -> queue.lastException())
                                                .toList()))
                                .toList(),
                () -> gateways.stream()
                        .allMatch(machine -> machine.running()
                                .map(SimulatedGateway::isDrained)
                                .orElse(false)));
        history.settle(faults.now());
    }

    private void check() {
        FinalChecks checks = new FinalChecks(
                faults, operator, inspector, history, tableChanger.erasures(), List.copyOf(nodes.values()), gateways);
        List<Observation> last = checks.expiredRowsAreGone();
        Invariants.check(history, REPLICAS, tables.isReplicated());
        checks.queriesAgreeWithParts(last);
        if (operator.schema().tables().containsKey(SimulatedTables.POPULATED)) {
            checks.populatedViewAgreesWithItsSource(last, populatedAt);
        }
        checks.deletedRowsHaveLeftEveryDisk();
    }

    /** Waits for something that a cluster without faults must come to by itself. */
    static void await(Supplier<String> description, BooleanSupplier condition) {
        Deadline deadline = Deadline.after(PATIENCE);
        for (Duration pause = TICK; !condition.getAsBoolean(); pause = pause.plus(pause.dividedBy(2))) {
            assertThat(deadline.hasPassed()).as(description).isFalse();
            Deadline.sleep(pause);
        }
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
