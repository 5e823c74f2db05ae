package io.shardgate.simulation;

import io.shardgate.client.CommandSender;
import io.shardgate.client.CommandTransport;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.membership.ClusterClock;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.cluster.membership.DroppedTableExpiry;
import io.shardgate.cluster.membership.ZooKeeperGatewayDrain;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.ClusterNames;
import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.MutationInterpreter;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.ShardCommandDispatcher;
import io.shardgate.interpreter.StatementValidator;
import io.shardgate.io.DurableFiles;
import io.shardgate.query.QueryEngine;
import io.shardgate.store.Catalog;
import io.shardgate.store.KeyValueStore;
import io.shardgate.testkit.disk.FakeCatalog;
import io.shardgate.testkit.disk.FakeDisk;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeNetwork;
import io.shardgate.testkit.runtime.FakeProcess;
import io.shardgate.testkit.runtime.FakeWallClock;
import io.shardgate.testkit.runtime.Fault;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.testkit.zookeeper.FakeZooKeeper;
import io.shardgate.testkit.zookeeper.FakeZooKeeperClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** Runs one app, and starts it again whenever it dies. */
final class Machine<A extends Machine.Probed> implements FakeNetwork.Server<A> {
    private static final Duration DOWNTIME = Duration.ofSeconds(2);
    private static final Duration PAUSE = Duration.ofSeconds(8);

    private final String name;
    private final Environment environment;
    private final FakeDisk disk;
    private final App<A> app;
    private final UUID folder = TimeAndRandom.current().newId();
    private final FakeWallClock clock;
    private FakeCatalog catalog;
    private FakeProcess process;
    private FakeZooKeeperClient keeper;
    private A running;
    private Path root;
    private int deaths;

    /** What all machines share. */
    record Environment(EventLoop loop, FaultInjector faults, FakeZooKeeper zooKeeper, Path root, QueryEngine engine) {}

    /** What one run of an app is given in place of the real thing. */
    record Resources(
            Path root,
            UUID folder,
            Catalog catalog,
            KeyValueStore blockIds,
            ZnodeStore keeper,
            Scheduler scheduler,
            ClusterClock time) {
        ClusterMembership membership() throws IOException {
            return new ClusterMembership(keeper, catalog, time, root, folder, scheduler);
        }

        /** Puts together what runs statements, which is the same at gateways and nodes. It runs no inserts. */
        Interpreter interpreter(ClusterMembership cluster, QueryInterpreter queries, CommandTransport transport) {
            DdlExecutor ddl = new DdlExecutor(cluster, keeper);
            GatewayDrain drain = new ZooKeeperGatewayDrain(cluster, keeper);
            CommandSender sender = new CommandSender(cluster, transport, scheduler);
            new DroppedTableExpiry(cluster, ddl, clock(), scheduler).start();
            return new Interpreter(
                    new StatementValidator(new ClusterNames(ClusterNames.STANDARD, List.of()), 100),
                    cluster,
                    ddl,
                    drain,
                    queries,
                    null,
                    null,
                    new ShardCommandDispatcher(cluster, transport, drain, scheduler),
                    new MutationInterpreter(cluster, queries, drain, sender, clock()),
                    null,
                    new MemoryBudget(1L << 40));
        }

        Clock clock() {
            return time.withZone(ZoneOffset.UTC);
        }
    }

    interface Probed {
        Interpreter interpreter();

        /** The app's liveness probe, apart from its catalog. */
        boolean needsRestart();

        /** Whether the catalog holds the only copy of something. Losing that as well is more than is promised. */
        default boolean dependsOnCatalog() {
            return false;
        }
    }

    interface App<A> {
        A start(Resources resources) throws IOException;
    }

    Machine(String name, Environment environment, App<A> app) {
        this.name = name;
        this.environment = environment;
        this.app = app;
        disk = new FakeDisk(environment.root().resolve(name), environment.faults());
        clock = new FakeWallClock(environment.faults(), name);
        boot();
    }

    FakeWallClock clock() {
        return clock;
    }

    @Override
    public Optional<A> running() {
        return Optional.ofNullable(running);
    }

    @Override
    public <T> Optional<CompletableFuture<T>> serve(Function<A, T> request) {
        return running().map(server -> {
            CompletableFuture<T> answer = new CompletableFuture<>();
            process.onDeath(() -> answer.completeExceptionally(new SocketException("Connection reset")));
            environment.loop().after(Duration.ZERO, process, () -> {
                try {
                    answer.complete(request.apply(server));
                } catch (ShardgateException | UncheckedIOException refusal) {
                    answer.completeExceptionally(ShardgateException.of(refusal));
                }
            });
            return answer;
        });
    }

    /** Waits for the answer to a request. There is none if the app is down, refuses the request or dies. */
    <T> Optional<T> ask(Function<A, T> request) {
        return serve(request)
                .flatMap(answer -> Deadline.NEVER
                        .await(answer.handle((value, failure) -> Optional.ofNullable(value)))
                        .orElseThrow());
    }

    int deaths() {
        return deaths;
    }

    /** Every file on the disk. */
    List<Path> files() {
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(Files::isRegularFile).toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    void injectFault(double probability) {
        keeper.injectFault(probability);
        if (environment.faults().injects(Fault.PAUSE, probability / 2, name)) {
            environment.loop().pause(process, environment.faults().upTo(PAUSE));
        }
        disk.injectFault(process, probability / 2);
        if (running != null && !running.dependsOnCatalog()) {
            disk.injectCatalogFault(process, probability);
        }
    }

    /** What a liveness probe does. Nobody else restarts a process. */
    void restartIfFailed() {
        if (running != null && (catalog.needsRestart() || running.needsRestart())) {
            process.kill();
        }
    }

    void losePower() {
        disk.losePower(process);
    }

    private void boot() {
        EventLoop loop = environment.loop();
        FakeProcess own = loop.newProcess();
        process = own;
        keeper = new FakeZooKeeperClient(environment.zooKeeper(), loop, environment.faults(), own, name);
        own.onDeath(() -> {
            running = null;
            deaths++;
            loop.after(environment.faults().upTo(DOWNTIME), loop.outside(), this::boot);
        });
        catalog = disk.catalog(own);
        root = disk.mount(own);
        Resources resources = new Resources(
                root,
                folder,
                catalog,
                disk.blockIds(own),
                keeper,
                loop.schedulerFor(own),
                new ClusterClock(keeper, folder, clock));
        loop.after(Duration.ZERO, own, () -> {
            try {
                DurableFiles.recover(resources.root());
                running = app.start(resources);
                environment.faults().record(name + " has started");
            } catch (IOException | ShardgateException failure) {
                environment.faults().record(name + " cannot start: " + failure.getMessage());
                own.kill();
            }
        });
    }

    @Override
    public String toString() {
        return name;
    }
}
