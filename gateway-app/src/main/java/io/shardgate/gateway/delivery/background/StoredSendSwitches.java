package io.shardgate.gateway.delivery.background;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.Watcher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the {@link SendSwitches} in ZooKeeper, at {@code /send-switches}, for gateways that were down or join later.
 * Each gateway merges that znode with its own file, in both directions.
 */
public final class StoredSendSwitches implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StoredSendSwitches.class);
    private static final String PATH = "/send-switches";
    private static final VersionedJsonCodec<SendSwitches.Switch[]> FORMAT =
            new VersionedJsonCodec<>("The record of stopped sends", 1, SendSwitches.Switch[].class);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

    private final SendSwitches switches;
    private final ZnodeStore znodes;
    private final BackgroundJob job;
    private final Watcher watcher;
    private final CompletableFuture<Boolean> firstMerge = new CompletableFuture<>();

    public StoredSendSwitches(SendSwitches switches, ZnodeStore znodes, Scheduler scheduler) {
        this.switches = switches;
        this.znodes = znodes;
        job = new BackgroundJob("Sharing which sends are stopped", scheduler, this::step);
        watcher = event -> job.wake();
    }

    /** Opens the switches that this gateway keeps in a file. */
    public static SendSwitches inFile(Path file) throws IOException {
        List<SendSwitches.Switch> stored = List.of();
        if (Files.exists(file)) {
            try {
                stored = List.of(FORMAT.read(Files.readAllBytes(file)));
            } catch (ShardgateException damaged) {
                LOG.warn("Sends start, unless ZooKeeper knows that they are stopped. {}: {}", file, damaged.message());
            }
        }
        return new SendSwitches(stored, all -> DurableFiles.replace(file, encode(all)));
    }

    /** Starts to follow ZooKeeper, and waits until the deadline for what it holds. */
    public void start(Deadline deadline) {
        switches.onChange(job::wake);
        znodes.onConnectionChange(job::wake);
        job.wake();
        deadline.await(firstMerge);
    }

    @Override
    public void close() {
        job.close();
    }

    private Duration step() throws IOException {
        try {
            znodes.sync();
            Optional<ZnodeStore.Znode> znode = znodes.watch(PATH, watcher);
            List<SendSwitches.Switch> shared =
                    znode.map(node -> List.of(FORMAT.read(node.data()))).orElse(List.of());
            switches.merge(shared);
            firstMerge.complete(true);
            List<SendSwitches.Switch> all = switches.all();
            return all.equals(shared) || znodes.put(PATH, encode(all), znode) ? BackgroundJob.UNTIL_WOKEN : RETRY_DELAY;
        } catch (ShardgateException unreachable) {
            LOG.debug("The stopped sends wait for ZooKeeper", unreachable);
            return RETRY_DELAY;
        }
    }

    private static byte[] encode(List<SendSwitches.Switch> all) {
        return FORMAT.write(all.toArray(SendSwitches.Switch[]::new));
    }
}
