package io.shardgate.testkit.disk;

import io.shardgate.testkit.runtime.FaultInjector;
import java.util.Arrays;
import java.util.BitSet;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** A file or a folder, both as processes see it and as it would be found after a power failure. */
final class Inode {
    final boolean isFolder;
    final SortedMap<String, Inode> entries = new TreeMap<>();
    byte[] bytes = new byte[0];

    private SortedMap<String, Inode> durableEntries = new TreeMap<>();
    private byte[] durableBytes = new byte[0];
    /** The bytes that a failed fsync was to write. Linux marks them clean, so no later fsync saves them. */
    private final BitSet dropped = new BitSet();

    Inode(boolean isFolder) {
        this.isFolder = isFolder;
    }

    /** Starts an fsync, and returns what completes it. It covers nothing that is written meanwhile. */
    Runnable beginSync() {
        SortedMap<String, Inode> named = new TreeMap<>(entries);
        byte[] written = bytes.clone();
        return () -> {
            durableEntries = named;
            durableBytes = written;
        };
    }

    /** Bytes that are written again are dirty again, so the next fsync saves them. */
    void rewritten(int from, int to) {
        dropped.clear(from, to);
    }

    void failSync() {
        dropped.set(Math.min(durableBytes.length, bytes.length), bytes.length);
    }

    /**
     * Keeps what was synced, and a random share of the rest: each folder entry on its own, and a prefix of each file's
     * new bytes.
     */
    void losePower(FaultInjector faults, double luck) {
        SortedSet<String> names = new TreeSet<>(entries.keySet());
        names.addAll(durableEntries.keySet());
        for (String name : names) {
            if (!faults.chance(luck)) {
                entries.compute(name, (same, live) -> durableEntries.get(name));
            }
        }
        entries.values().forEach(entry -> entry.losePower(faults, luck));

        int tear = faults.chance(luck) ? (int) (faults.random().nextDouble() * (bytes.length + 1)) : 0;
        // The size may reach the disk before the data does.
        byte[] found =
                Arrays.copyOf(durableBytes, Math.max(durableBytes.length, faults.chance(luck) ? bytes.length : tear));
        System.arraycopy(bytes, 0, found, 0, Math.min(tear, found.length));
        dropped.stream().filter(at -> at < found.length).forEach(at -> found[at] = 0);
        dropped.clear();
        bytes = found;
        beginSync().run();
    }
}
