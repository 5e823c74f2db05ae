package io.shardgate.testkit.disk;

import io.shardgate.error.ErrorCode;
import io.shardgate.store.KeyValueStore;
import io.shardgate.testkit.runtime.FakeProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Consumer;

/** Stands in for RocksDB, and loses unsynced writes in a crash as it does. */
final class FakeKeyValueStore implements KeyValueStore {
    private final WriteBehindBuffer<NavigableMap<byte[], byte[]>> contents;
    private final FakeDisk disk;

    FakeKeyValueStore(NavigableMap<byte[], byte[]> stored, FakeDisk disk, FakeProcess process) {
        this.disk = disk;
        contents = new WriteBehindBuffer<>(stored, new TreeMap<>(stored), disk, process);
    }

    @Override
    public Optional<byte[]> get(byte[] key) {
        return Optional.ofNullable(contents.read().get(key));
    }

    @Override
    public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
        for (Map.Entry<byte[], byte[]> each : contents.read().subMap(from, to).entrySet()) {
            if (!visitor.test(each.getKey(), each.getValue())) {
                return;
            }
        }
    }

    @Override
    public void write(Consumer<Changes> changes) {
        if (disk.isFull()) {
            throw ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception("The index has no space left");
        }
        List<Consumer<NavigableMap<byte[], byte[]>>> steps = new ArrayList<>();
        changes.accept(new Changes() {
            @Override
            public void put(byte[] key, byte[] value) {
                steps.add(target -> target.put(key, value));
            }

            @Override
            public void delete(byte[] key) {
                steps.add(target -> target.remove(key));
            }

            @Override
            public void deleteRange(byte[] from, byte[] to) {
                steps.add(target -> target.subMap(from, to).clear());
            }
        });
        contents.change(target -> steps.forEach(step -> step.accept(target)));
    }

    @Override
    public void sync() {
        contents.sync();
    }
}
