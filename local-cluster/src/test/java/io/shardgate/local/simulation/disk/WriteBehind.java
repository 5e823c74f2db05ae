package io.shardgate.local.simulation.disk;

import io.shardgate.error.ErrorCode;
import io.shardgate.local.simulation.world.Life;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The contents of a database that writes its changes in order, and some time after they return. */
final class WriteBehind<T> {
    private final T stored;
    private final T seen;
    private final List<Consumer<T>> unsynced = new ArrayList<>();
    private final Volume volume;
    private final Life life;

    /** @param seen a copy of what is stored */
    WriteBehind(T stored, T seen, Volume volume, Life life) {
        this.stored = stored;
        this.seen = seen;
        this.volume = volume;
        this.life = life;
        life.onEnd(this::breakOff);
    }

    T read() {
        life.check();
        return seen;
    }

    void change(Consumer<T> change) {
        volume.beforeWrite(life);
        change.accept(seen);
        unsynced.add(change);
    }

    void sync() {
        volume.beforeWrite(life);
        if (volume.failsFsync()) {
            throw ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception("A database's fsync failed");
        }
        store(unsynced.size());
    }

    /** Keeps some of what was not synced, and drops the rest. */
    void breakOff() {
        store(volume.keepsAllWrites ? unsynced.size() : volume.dice.random().nextInt(unsynced.size() + 1));
        unsynced.clear();
    }

    private void store(int changes) {
        unsynced.subList(0, changes).forEach(change -> change.accept(stored));
        unsynced.subList(0, changes).clear();
    }
}
