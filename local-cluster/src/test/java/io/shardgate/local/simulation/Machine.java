package io.shardgate.local.simulation;

import io.shardgate.cluster.ClusterClock;
import io.shardgate.cluster.Membership;
import io.shardgate.cluster.Znodes;
import io.shardgate.disk.Catalog;
import io.shardgate.disk.Disk;
import io.shardgate.disk.KeyValueStore;
import io.shardgate.error.ShardgateException;
import io.shardgate.local.simulation.disk.FakeCatalog;
import io.shardgate.local.simulation.disk.Volume;
import io.shardgate.local.simulation.keeper.Ensemble;
import io.shardgate.local.simulation.keeper.KeeperClient;
import io.shardgate.local.simulation.world.Dice;
import io.shardgate.local.simulation.world.Fault;
import io.shardgate.local.simulation.world.Life;
import io.shardgate.local.simulation.world.Loop;
import io.shardgate.local.simulation.world.MachineClock;
import io.shardgate.query.QueryEngine;
import io.shardgate.work.Scheduler;
import io.shardgate.work.Surroundings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Runs one app, and starts it again whenever it dies. */
final class Machine<A extends Machine.Probed> {
    private static final Duration DOWNTIME = Duration.ofSeconds(2);
    private static final Duration PAUSE = Duration.ofSeconds(8);

    private final String name;
    private final Site site;
    private final Volume volume;
    private final App<A> app;
    private final UUID folder = Surroundings.current().newId();
    private final MachineClock clock;
    private FakeCatalog catalog;
    private Life life;
    private KeeperClient keeper;
    private A running;

    /** What all machines share. */
    record Site(Loop loop, Dice dice, Ensemble ensemble, Path root, QueryEngine engine) {}

    /** What one run of an app is given in place of the real thing. */
    record Boot(
            Path root,
            UUID folder,
            Catalog catalog,
            KeyValueStore blockIds,
            Znodes keeper,
            Scheduler scheduler,
            ClusterClock time) {
        Membership membership() throws IOException {
            return new Membership(keeper, catalog, time, root, folder, scheduler);
        }

        Clock clock() {
            return time.withZone(ZoneOffset.UTC);
        }
    }

    interface Probed {
        /** The app's liveness probe, apart from its catalog. */
        boolean needsRestart();

        /** Whether the catalog holds the only copy of something. Losing that as well is more than is promised. */
        default boolean dependsOnCatalog() {
            return false;
        }
    }

    interface App<A> {
        A start(Boot boot) throws IOException;
    }

    Machine(String name, Site site, App<A> app) {
        this.name = name;
        this.site = site;
        this.app = app;
        volume = new Volume(site.root().resolve(name), site.dice());
        clock = new MachineClock(site.dice(), name);
        boot();
    }

    MachineClock clock() {
        return clock;
    }

    Optional<A> running() {
        return Optional.ofNullable(running);
    }

    /** Runs a request in the app, if that is up. The answer fails if the app dies first. */
    <T> Optional<CompletableFuture<T>> serve(Function<A, T> request) {
        return running().map(server -> {
            CompletableFuture<T> answer = new CompletableFuture<>();
            life.onEnd(() -> answer.completeExceptionally(new SocketException("Connection reset")));
            site.loop().after(Duration.ZERO, life, () -> {
                try {
                    answer.complete(request.apply(server));
                } catch (ShardgateException | UncheckedIOException refusal) {
                    answer.completeExceptionally(ShardgateException.of(refusal));
                }
            });
            return answer;
        });
    }

    void strike(double probability) {
        keeper.strike(probability);
        if (site.dice().strikes(Fault.PAUSE, probability / 2, name)) {
            site.loop().pause(life, site.dice().upTo(PAUSE));
        }
        volume.strike(life, probability / 2);
        if (running != null && !running.dependsOnCatalog()) {
            volume.strikeCatalog(life, probability);
        }
    }

    /** What a liveness probe does. Nobody else restarts a process. */
    void restartIfFailed() {
        if (running != null && (catalog.needsRestart() || running.needsRestart())) {
            life.end();
        }
    }

    void losePower() {
        volume.losePower(life);
    }

    private void boot() {
        Loop loop = site.loop();
        Life own = loop.newLife();
        life = own;
        keeper = new KeeperClient(site.ensemble(), loop, site.dice(), own, name);
        own.onEnd(() -> {
            running = null;
            loop.after(site.dice().upTo(DOWNTIME), loop.outside(), this::boot);
        });
        catalog = volume.catalog(own);
        Boot boot = new Boot(
                volume.mount(own),
                folder,
                catalog,
                volume.blockIds(own),
                keeper,
                loop.schedulerFor(own),
                new ClusterClock(keeper, folder, clock));
        loop.after(Duration.ZERO, own, () -> {
            try {
                Disk.recover(boot.root());
                running = app.start(boot);
                site.dice().note(name + " has started");
            } catch (IOException | ShardgateException failure) {
                site.dice().note(name + " cannot start: " + failure.getMessage());
                own.end();
            }
        });
    }

    @Override
    public String toString() {
        return name;
    }
}
