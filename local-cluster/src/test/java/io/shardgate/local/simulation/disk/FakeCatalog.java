package io.shardgate.local.simulation.disk;

import io.shardgate.disk.Catalog;
import io.shardgate.local.simulation.world.Life;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Stands in for H2. */
final class FakeCatalog implements Catalog {
    private final WriteBehind<Contents> contents;

    static final class Contents {
        private final Map<String, NavigableMap<Long, byte[]>> shelves = new HashMap<>();

        NavigableMap<Long, byte[]> shelf(String name) {
            return shelves.computeIfAbsent(name, absent -> new TreeMap<>());
        }
    }

    FakeCatalog(Contents stored, Volume volume, Life life) {
        Contents seen = new Contents();
        stored.shelves.forEach((name, shelf) -> seen.shelf(name).putAll(shelf));
        contents = new WriteBehind<>(stored, seen, volume, life);
    }

    @Override
    public Optional<byte[]> get(String shelf, long number) {
        return Optional.ofNullable(contents.read().shelf(shelf).get(number));
    }

    @Override
    public void put(String shelf, long number, byte[] content) {
        contents.change(target -> target.shelf(shelf).put(number, content));
    }

    @Override
    public void deleteBelow(String shelf, long number) {
        contents.change(target -> target.shelf(shelf).headMap(number).clear());
    }

    @Override
    public void sync() {
        contents.sync();
    }
}
