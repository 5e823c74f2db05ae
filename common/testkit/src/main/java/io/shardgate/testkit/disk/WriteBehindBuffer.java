package io.shardgate.testkit.disk;

import io.shardgate.error.ErrorCode;
import io.shardgate.testkit.runtime.FakeProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The contents of a database that writes its changes in order, and some time after they return. */
final class WriteBehindBuffer<T> {
    private final T stored;
    private final T seen;
    private final List<Consumer<T>> unsynced = new ArrayList<>();
    private final FakeDisk disk;
    private final FakeProcess process;

    /** @param seen a copy of what is stored */
    WriteBehindBuffer(T stored, T seen, FakeDisk disk, FakeProcess process) {
        this.stored = stored;
        this.seen = seen;
        this.disk = disk;
        this.process = process;
        process.onDeath(this::breakOff);
    }

    T read() {
        process.checkAlive();
        return seen;
    }

    void change(Consumer<T> change) {
        disk.beforeWrite(process);
        change.accept(seen);
        unsynced.add(change);
    }

    void sync() {
        disk.beforeWrite(process);
        if (disk.failsFsync()) {
            throw ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception("A database's fsync failed");
        }
        store(unsynced.size());
    }

    /** Keeps some of what was not synced, and drops the rest. */
    void breakOff() {
        store(disk.keepsAllWrites ? unsynced.size() : disk.faults.random().nextInt(unsynced.size() + 1));
        unsynced.clear();
    }

    private void store(int changes) {
        unsynced.subList(0, changes).forEach(change -> change.accept(stored));
        unsynced.subList(0, changes).clear();
    }
}
