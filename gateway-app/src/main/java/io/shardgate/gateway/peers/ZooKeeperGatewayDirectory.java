package io.shardgate.gateway.peers;

import io.shardgate.binary.FormatVersion;
import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.apache.zookeeper.Watcher;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each {@link Gateway} in ZooKeeper, at {@code /gateway-urls/FOLDER}. The znode outlives a crash, as the queues on
 * that gateway's disk do. A copy of the list is kept in a file, so that a gateway which starts while ZooKeeper is away
 * does not take itself for the only one.
 */
public final class ZooKeeperGatewayDirectory implements GatewayDirectory, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperGatewayDirectory.class);
    private static final String FOLDER = "/gateway-urls";
    private static final VersionedJsonCodec<Gateway> ENTRY =
            new VersionedJsonCodec<>("A gateway's URL", 1, Gateway.class);
    private static final VersionedJsonCodec<Gateway[]> COPY =
            new VersionedJsonCodec<>("The list of gateways", 1, Gateway[].class);
    private static final Duration PERIOD = Duration.ofSeconds(30);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    /** A gateway that has left stays listed for as long as a producer may ask for its receipts. */
    private static final Duration LISTED_AFTER_LEAVING = Duration.ofHours(1);

    private final ZnodeStore znodes;
    private final UUID self;
    private final Path copy;
    private final BooleanSupplier isRetired;
    private final InstantSource clock;
    private final BackgroundJob job;
    private final Watcher watcher = event -> requestRead();
    private volatile @Nullable List<Gateway> others;
    private volatile String url = "";
    private long readsRequested;
    private long readsDone;

    public ZooKeeperGatewayDirectory(
            ZnodeStore znodes,
            UUID self,
            Path copy,
            BooleanSupplier isRetired,
            InstantSource clock,
            Scheduler scheduler) {
        this.znodes = znodes;
        this.self = self;
        this.copy = copy;
        this.isRetired = isRetired;
        this.clock = clock;
        job = new BackgroundJob("Following the other gateways", scheduler, this::step);
    }

    public void start() throws IOException {
        if (Files.exists(copy)) {
            try {
                others = List.of(COPY.read(Files.readAllBytes(copy)));
            } catch (ShardgateException damaged) {
                LOG.warn("The other gateways are unknown until ZooKeeper answers. {}", damaged.message());
            }
        }
        znodes.onConnectionChange(this::requestRead);
        requestRead();
    }

    /** If ZooKeeper has told of a change, this waits until it has been read. */
    @Override
    public List<Gateway> others() {
        if (znodes.isConnected()) {
            awaitReads();
        }
        List<Gateway> known = others;
        return known == null ? List.of() : known;
    }

    @Override
    public void refresh() {
        requestRead();
        if (znodes.isConnected()) {
            awaitReads();
        }
    }

    @Override
    public boolean isCurrent() {
        return znodes.isConnected();
    }

    @Override
    public Optional<ShardgateException> whyUnknown() {
        return others != null
                ? Optional.empty()
                : Optional.of(ErrorCode.KEEPER_EXCEPTION.exception(
                        "This gateway has never read from ZooKeeper which other gateways there are"));
    }

    @Override
    public void announce(String ownUrl) {
        url = ownUrl;
        refresh();
    }

    @Override
    public boolean forget(UUID id) {
        boolean wasListed = znodes.commit(znodes.delete(pathOf(id)));
        refresh();
        return wasListed;
    }

    @Override
    public void leave() {
        job.close();
        try {
            publish(Gateway.State.LEFT);
        } catch (ShardgateException unreachable) {
            LOG.warn("The other gateways will take this one for crashed. {}", unreachable.message());
        }
    }

    @Override
    public void close() {
        job.close();
    }

    private Duration step() throws IOException {
        long requested = readsRequested();
        try {
            publish(isRetired.getAsBoolean() ? Gateway.State.RETIRED : Gateway.State.ACTIVE);
            List<Gateway> read = read();
            if (!read.equals(others) || !Files.exists(copy)) {
                others = read;
                DurableFiles.replace(copy, COPY.write(read.toArray(Gateway[]::new)));
            }
            return PERIOD;
        } catch (ShardgateException unreachable) {
            LOG.debug("The list of gateways waits for ZooKeeper", unreachable);
            return RETRY_DELAY;
        } finally {
            onRead(requested);
        }
    }

    private void publish(Gateway.State state) {
        if (url.isEmpty()) {
            return;
        }
        Optional<ZnodeStore.Znode> stored;
        do {
            stored = znodes.read(pathOf(self));
            if (stored.map(node -> ENTRY.read(node.data()))
                    .filter(own -> own.url().equals(url) && own.state() == state)
                    .isPresent()) {
                return;
            }
            znodes.ensurePath(FOLDER);
        } while (!znodes.put(pathOf(self), ENTRY.write(new Gateway(self, url, state, clock.millis())), stored));
    }

    private List<Gateway> read() {
        znodes.sync();
        Map<UUID, Gateway> all = new TreeMap<>();
        for (String id : znodes.exists(FOLDER, watcher) ? znodes.children(FOLDER, watcher) : List.<String>of()) {
            znodes.watch(FOLDER + "/" + id, watcher).ifPresent(node -> {
                Gateway gateway = ENTRY.read(node.data());
                if (gateway.state() == Gateway.State.LEFT
                        && gateway.sinceMillis() < clock.millis() - LISTED_AFTER_LEAVING.toMillis()) {
                    // The update fails the transaction if the gateway has come back meanwhile.
                    znodes.commit(
                            znodes.update(pathOf(gateway.id()), node.data(), node),
                            znodes.delete(pathOf(gateway.id())));
                } else {
                    all.put(gateway.id(), gateway);
                }
            });
        }
        new GatewayRegistry(znodes)
                .watchAll(watcher).stream()
                        .filter(report -> report.format() < FormatVersion.LATEST)
                        .forEach(report ->
                                all.put(report.id(), new Gateway(report.id(), "", Gateway.State.OLDER_RELEASE, 0)));
        all.remove(self);
        return List.copyOf(all.values());
    }

    private void requestRead() {
        synchronized (this) {
            readsRequested++;
        }
        job.wake();
    }

    private synchronized long readsRequested() {
        return readsRequested;
    }

    private synchronized void onRead(long requested) {
        readsDone = requested;
        notifyAll();
    }

    private synchronized void awaitReads() {
        long requested = readsRequested;
        Deadline.after(PATIENCE).await(this, () -> readsDone >= requested);
    }

    private static String pathOf(UUID id) {
        return FOLDER + "/" + id;
    }
}
