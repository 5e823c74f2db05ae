package io.shardgate.local.simulation.disk;

import io.shardgate.disk.KeyValueStore;
import io.shardgate.local.simulation.world.Dice;
import io.shardgate.local.simulation.world.Fault;
import io.shardgate.local.simulation.world.Life;
import io.shardgate.work.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One machine's disk, which outlasts its processes. Any write may be its process's last, or may fail. */
public final class Volume {
    private static final double DEATH_AT_A_WRITE = 0.004;
    private static final Duration FSYNC = Duration.ofMillis(5);

    final Inode top = new Inode(true);
    final Path root;
    final Dice dice;

    boolean keepsAllWrites;
    boolean wasCatalogDamaged;
    private FakeCatalog.Contents catalog = new FakeCatalog.Contents();
    private FakeCatalog.Contents earlierCatalog = new FakeCatalog.Contents();
    private final NavigableMap<byte[], byte[]> blockIds = new TreeMap<>(Arrays::compareUnsigned);
    private Deadline full = Deadline.after(Duration.ZERO);

    /** @param root a real folder, in which DuckDB finds a copy of each part */
    public Volume(Path root, Dice dice) {
        this.root = root;
        this.dice = dice;
    }

    /** The root, as one run of a process sees it. */
    public Path mount(Life life) {

        return new Mount(this, life).getPath(root.toString());
    }

    public FakeCatalog catalog(Life life) {
        return new FakeCatalog(catalog, this, life);
    }

    public KeyValueStore blockIds(Life life) {
        return new FakeKeyValueStore(blockIds, this, life);
    }

    /** For a process that is up. The copy of its log survives, as it does every kill: that needs no fsync. */
    public void strikeCatalog(Life life, double probability) {
        if (dice.strikes(Fault.DAMAGED_CATALOG, probability, this)) {
            keepsAllWrites = true;
            life.end();
            keepsAllWrites = false;
            wasCatalogDamaged = true;
            catalog = dice.chance(0.5) ? earlierCatalog.copy() : new FakeCatalog.Contents();
            earlierCatalog = catalog.copy();
        } else if (dice.chance(0.3)) {
            earlierCatalog = catalog.copy();
        }
    }

    public void strike(Life life, double probability) {
        if (dice.strikes(Fault.KILL, probability, this)) {
            life.end();
        } else if (dice.strikes(Fault.POWER_FAILURE, probability, this)) {
            losePower(life);
        }
    }

    public void losePower(Life life) {
        life.end();
        top.losePower(dice, dice.oneOf(List.of(0.0, 0.5, 0.9)));
    }

    void beforeWrite(Life life) {
        life.check();
        strike(life, DEATH_AT_A_WRITE);
        life.check();
    }

    boolean isFull() {
        if (dice.strikes(Fault.FULL_DISK, 0.004, this)) {
            full = Deadline.after(dice.upTo(Duration.ofSeconds(2)));
        }
        return !full.hasPassed();
    }

    boolean failsFsync() {
        return dice.strikes(Fault.FAILED_FSYNC, 0.01, this);
    }

    void sync(Inode inode, Path path, Life life) throws IOException {
        beforeWrite(life);
        Runnable completion = inode.beginSync();
        // Others run meanwhile, but only where the caller holds no lock: the loop cannot wait for one.
        if (path.toString().endsWith(".log")
                || path.toString().endsWith(".journal")
                || (!inode.isFolder && path.toString().contains("/parts/"))) {
            Deadline.pause(dice.upTo(FSYNC));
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
