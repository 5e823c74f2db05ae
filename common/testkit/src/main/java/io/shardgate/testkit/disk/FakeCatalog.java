package io.shardgate.testkit.disk;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.store.Catalog;
import io.shardgate.testkit.runtime.FakeProcess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Stands in for {@link H2Catalog}, and fails in the ways that its own tests show. */
public final class FakeCatalog implements Catalog {
    private final Contents stored;
    private final FakeDisk disk;
    private final FakeProcess process;
    private WriteBehindBuffer<Contents> contents;
    private ShardgateException failedSync;

    static final class Contents {
        private final Map<String, NavigableMap<Long, byte[]>> shelves = new HashMap<>();

        NavigableMap<Long, byte[]> shelf(String name) {
            return shelves.computeIfAbsent(name, absent -> new TreeMap<>());
        }

        Contents copy() {
            Contents copy = new Contents();
            shelves.forEach((name, shelf) -> copy.shelf(name).putAll(shelf));
            return copy;
        }
    }

    FakeCatalog(Contents stored, FakeDisk disk, FakeProcess process) {
        this.stored = stored;
        this.disk = disk;
        this.process = process;
        open();
    }

    public boolean needsRestart() {
        return failedSync != null;
    }

    @Override
    public Optional<byte[]> get(String shelf, long number) {
        return Optional.ofNullable(usable().read().shelf(shelf).get(number));
    }

    @Override
    public void put(Item item) {
        change(target -> target.shelf(item.shelf()).put(item.number(), item.content()));
    }

    @Override
    public void putSynced(List<Item> items) {
        items.forEach(this::put);
        try {
            contents.sync();
        } catch (ShardgateException failure) {
            failedSync = failure;
            throw failure;
        }
    }

    @Override
    public void deleteBelow(String shelf, long number) {
        change(target -> target.shelf(shelf).headMap(number).clear());
    }

    @Override
    public void reportDamage(String finding) {
        if (!disk.wasCatalogDamaged) {
            throw new AssertionError("A sound catalog is taken for a damaged one: " + finding);
        }
        disk.faults.record(disk + " notices: " + finding);
    }

    private void change(Consumer<Contents> change) {
        usable().change(change);
        if (disk.isFull()) {
            contents.breakOff();
            open();
            throw ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception("The catalog's disk is full");
        }
    }

    private WriteBehindBuffer<Contents> usable() {
        if (failedSync != null) {
            throw failedSync;
        }
        return contents;
    }

    private void open() {
        contents = new WriteBehindBuffer<>(stored, stored.copy(), disk, process);
    }
}
