package io.shardgate.testkit.disk;

import io.shardgate.concurrent.Deadline;
import io.shardgate.store.KeyValueStore;
import io.shardgate.testkit.runtime.FakeProcess;
import io.shardgate.testkit.runtime.Fault;
import io.shardgate.testkit.runtime.FaultInjector;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One machine's disk, which outlasts its processes. Any write may fail, or kill the process that makes it. */
public final class FakeDisk {
    private static final double DEATH_AT_A_WRITE = 0.004;
    private static final Duration FSYNC = Duration.ofMillis(5);

    final Inode top = new Inode(true);
    final Path root;
    final FaultInjector faults;

    boolean keepsAllWrites;
    boolean wasCatalogDamaged;
    private FakeCatalog.Contents catalog = new FakeCatalog.Contents();
    private FakeCatalog.Contents earlierCatalog = new FakeCatalog.Contents();
    private final NavigableMap<byte[], byte[]> blockIds = new TreeMap<>(Arrays::compareUnsigned);
    private Deadline fullUntil;

    /** @param root a real folder, in which DuckDB finds a copy of each part that it reads */
    public FakeDisk(Path root, FaultInjector faults) {
        this.root = root;
        this.faults = faults;
    }

    /** The root, as one run of a process sees it. */
    public Path mount(FakeProcess process) {
        return new FakeFileSystem(this, process).getPath(root.toString());
    }

    public FakeCatalog catalog(FakeProcess process) {
        return new FakeCatalog(catalog, this, process);
    }

    public KeyValueStore blockIds(FakeProcess process) {
        return new FakeKeyValueStore(blockIds, this, process);
    }

    /**
     * May kill a running process and damage its catalog. The node's copy of its log survives, since a kill keeps the
     * page cache.
     */
    public void injectCatalogFault(FakeProcess process, double probability) {
        if (faults.injects(Fault.DAMAGED_CATALOG, probability, this)) {
            keepsAllWrites = true;
            process.kill();
            keepsAllWrites = false;
            wasCatalogDamaged = true;
            catalog = faults.chance(0.5) ? earlierCatalog.copy() : new FakeCatalog.Contents();
            earlierCatalog = catalog.copy();
        } else if (faults.chance(0.3)) {
            earlierCatalog = catalog.copy();
        }
    }

    public void injectFault(FakeProcess process, double probability) {
        if (faults.injects(Fault.KILL, probability, this)) {
            process.kill();
        } else if (faults.injects(Fault.POWER_FAILURE, probability, this)) {
            losePower(process);
        }
    }

    public void losePower(FakeProcess process) {
        process.kill();
        top.losePower(faults, faults.oneOf(List.of(0.0, 0.5, 0.9)));
    }

    void beforeWrite(FakeProcess process) {
        process.checkAlive();
        injectFault(process, DEATH_AT_A_WRITE);
        process.checkAlive();
    }

    boolean isFull() {
        if (faults.injects(Fault.FULL_DISK, 0.004, this)) {
            fullUntil = Deadline.after(faults.upTo(Duration.ofSeconds(2)));
        }
        return fullUntil != null && !fullUntil.hasPassed();
    }

    boolean failsFsync() {
        return faults.injects(Fault.FAILED_FSYNC, 0.01, this);
    }

    void sync(Inode inode, Path path, FakeProcess process) throws IOException {
        beforeWrite(process);
        Runnable completion = inode.beginSync();
        // Other tasks run during the fsync, unless the caller holds a lock: the event loop cannot wait for locks.
        if (path.toString().endsWith(".log")
                || path.toString().endsWith(".journal")
                || (!inode.isFolder && path.toString().contains("/parts/"))) {
            Deadline.sleep(faults.upTo(FSYNC));
        }
        if (failsFsync()) {
            inode.failSync();
            throw new IOException("Input/output error");
        }
        completion.run();
    }

    @Override
    public String toString() {
        return root.getFileName().toString();
    }
}
