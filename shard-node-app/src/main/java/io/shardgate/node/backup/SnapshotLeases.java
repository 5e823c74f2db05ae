package io.shardgate.node.backup;

import io.shardgate.backup.BackupSource;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.store.NodeStores;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds this node's {@link PinnedSnapshot}s for as long as their backups renew the leases. They are not stored: after a
 * restart, a backup takes new ones and keeps the files that it has copied.
 */
public final class SnapshotLeases implements BackupSource, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotLeases.class);
    private static final Duration PERIOD = Duration.ofSeconds(5);

    private final NodeStores stores;
    private final int shard;
    private final String replica;
    private final Path scratch;
    private final BackgroundJob job;
    private final List<Lease> leases = new ArrayList<>();

    private record Lease(UUID backup, PinnedSnapshot snapshot, Deadline end) {}

    public SnapshotLeases(NodeStores stores, int shard, String replica, Path scratch, Scheduler scheduler) {
        this.stores = stores;
        this.shard = shard;
        this.replica = replica;
        this.scratch = scratch;
        job = new BackgroundJob("Freeing abandoned backups", scheduler, this::expire);
    }

    @Override
    public StoreSnapshot pin(PinRequest request) throws IOException {
        PinnedSnapshot snapshot = PinnedSnapshot.take(
                request.replicated() ? stores.replicated() : stores.nonReplicated(),
                request,
                scratch.resolve("backup-" + TimeAndRandom.current().newId()));
        synchronized (this) {
            leases.add(new Lease(request.backup(), snapshot, Deadline.after(LEASE)));
        }
        job.wake();
        return snapshot.describe(shard, replica, request.replicated());
    }

    @Override
    public void updateLease(LeaseRequest request) {
        if (request.isOver()) {
            release(lease -> lease.backup().equals(request.backup()));
            return;
        }
        synchronized (this) {
            leases.replaceAll(lease -> lease.backup().equals(request.backup())
                    ? new Lease(lease.backup(), lease.snapshot(), Deadline.after(LEASE))
                    : lease);
        }
    }

    @Override
    public void read(ReadRequest request, OutputStream out) throws IOException {
        for (PinnedSnapshot snapshot : snapshotsOf(request.backup())) {
            try (InputStream file = snapshot.open(request.path()).orElse(null)) {
                if (file != null) {
                    file.transferTo(out);
                    return;
                }
            }
        }
        throw ErrorCode.UNFINISHED.exception("Replica " + replica + " of shard " + shard + " does not keep "
                + request.path() + " for this backup. It has restarted, or the lease has run out");
    }

    @Override
    public void close() {
        job.close();
        release(lease -> true);
    }

    private synchronized List<PinnedSnapshot> snapshotsOf(UUID backup) {
        return leases.stream()
                .filter(lease -> lease.backup().equals(backup))
                .map(Lease::snapshot)
                .toList();
    }

    private Duration expire() {
        release(lease -> lease.end().hasPassed());
        synchronized (this) {
            return leases.isEmpty() ? BackgroundJob.UNTIL_WOKEN : PERIOD;
        }
    }

    private void release(Predicate<Lease> isOver) {
        List<Lease> over;
        synchronized (this) {
            over = leases.stream().filter(isOver).toList();
            leases.removeAll(over);
        }
        for (Lease lease : over) {
            try {
                lease.snapshot().close();
            } catch (IOException undeleted) {
                LOG.warn("A backup's scratch files stay until the next start", undeleted);
            }
        }
    }
}
