package io.shardgate.dedup;

import static java.util.stream.Collectors.toSet;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.rowhash.Hash128;
import io.shardgate.store.KeyValueStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * Stores the block IDs of many dedup windows in a key-value store, both by hash and in the order of their numbers. The
 * caller decides which IDs are still in a window, so the index may hold older ones until they are swept.
 *
 * <ul>
 *   <li>A chunk and the hashes that point into it are written atomically.
 *   <li>A hash points at the latest ID that has it, and counts only if that ID's chunk has the same hash.
 * </ul>
 */
public final class BlockIdIndex {
    private static final String SUBJECT = "The index of block IDs";

    /** How many hashes one step of a sweep visits. Writers are blocked during a step. */
    private static final int SWEEP_STEP_HASHES = 2000;

    private final KeyValueStore store;
    private final byte name;
    private final Map<DedupWindowKey, Sweep> sweeps = new HashMap<>();

    @SuppressWarnings("ArrayRecordComponent")
    private record Sweep(long below, byte[] nextKey) {}

    /** Opens the index whose keys start with {@code name}, which tells apart the indexes that share the store. */
    public BlockIdIndex(KeyValueStore store, char name) {
        this.store = store;
        this.name = (byte) name;
    }

    /** The latest ID with this hash, unless its number is below {@code from}. */
    public Optional<RecordedBlockId> find(DedupWindowKey window, Hash128 hash, long from) {
        return store.get(keysOf(window).hash(hash))
                .map(BlockIdIndex::numberIn)
                .filter(number -> number >= from)
                .flatMap(number -> at(window, number))
                .filter(recorded -> recorded.id().hash().equals(hash));
    }

    public Optional<RecordedBlockId> at(DedupWindowKey window, long number) {
        return chunkFrom(window, number)
                .filter(chunk -> chunk.first() <= number)
                .map(chunk -> chunk.at(number));
    }

    /** Visits the chunks that have IDs from this number on, in order, until the visitor returns false. */
    public void scan(DedupWindowKey window, long from, Predicate<BlockIdChunk> visitor) {
        BlockIdIndexKeys keys = keysOf(window);
        store.scan(
                keys.chunk(from),
                keys.afterChunks(),
                (key, value) -> visitor.test(BlockIdChunk.read(new ByteReader(SUBJECT, value))));
    }

    /** Visits the IDs with the numbers {@code [from, to)}, in order, until the visitor returns false. */
    public void forEach(DedupWindowKey window, long from, long to, Predicate<RecordedBlockId> visitor) {
        scan(
                window,
                from,
                chunk -> LongStream.range(Math.max(from, chunk.first()), Math.min(to, chunk.end()))
                                .allMatch(number -> visitor.test(chunk.at(number)))
                        && chunk.end() < to);
    }

    /** The lowest number in {@code [from, to)} that was recorded at this time or later, or else {@code to}. */
    public long firstSince(DedupWindowKey window, long from, long to, long time) {
        long low = from;
        // This is a binary search whose first probe is the oldest ID, because that is usually recent enough.
        for (long high = to, middle = from; low < high; middle = (low + high) >>> 1) {
            BlockIdChunk chunk = chunkFrom(window, middle).orElse(null);
            if (chunk != null && chunk.time() < time) {
                low = chunk.end();
            } else {
                high = middle;
            }
        }
        return Math.min(low, to);
    }

    /** Appends the window's newest IDs. Appending them again, as the replay of a log does, changes nothing. */
    public synchronized void append(DedupWindowKey window, List<BlockIdChunk> chunks) {
        BlockIdIndexKeys keys = keysOf(window);
        long end = endOf(keys);
        List<BlockIdChunk> fresh = chunks.stream()
                .dropWhile(chunk -> chunk.first() < end && !contradicts(window, chunk))
                .toList();
        if (fresh.isEmpty()) {
            return;
        }
        long first = fresh.get(0).first();
        store.write(changes -> {
            if (first < end) {
                // The log has been rewound, as after a restore, so the IDs that the index has from here on are void.
                changes.deleteRange(keys.chunk(first), keys.afterChunks());
            }
            fresh.forEach(chunk -> put(keys, chunk, id -> true, changes));
            if (first <= end) {
                changes.put(keys.end(), bytesOf(fresh.get(fresh.size() - 1).end()));
            }
        });
    }

    /** Adds older IDs that were missing. */
    public synchronized void backfill(DedupWindowKey window, BlockIdChunk chunk) {
        Set<BlockId> superseded = chunk.ids().stream()
                .filter(id -> find(window, id.hash(), chunk.end()).isPresent())
                .collect(toSet());
        store.write(changes -> put(keysOf(window), chunk, id -> !superseded.contains(id), changes));
    }

    /**
     * The lowest number from {@code from} on that the index lacks. The result is stored so that the next call can start
     * there, so the caller must no longer need the IDs below {@code from}.
     */
    public synchronized long firstMissing(DedupWindowKey window, long from) {
        BlockIdIndexKeys keys = keysOf(window);
        long known = endOf(keys);
        long[] end = {Math.max(from, known)};
        scan(window, end[0], chunk -> {
            boolean continues = chunk.first() <= end[0];
            end[0] = continues ? chunk.end() : end[0];
            return continues;
        });
        if (end[0] != known) {
            store.write(changes -> changes.put(keys.end(), bytesOf(end[0])));
        }
        return end[0];
    }

    /** The lowest number in {@code [from, to]} from which none below {@code to} is missing. */
    public long afterLastGap(DedupWindowKey window, long from, long to) {
        long[] start = {from};
        long[] end = {from};
        scan(window, from, chunk -> {
            start[0] = chunk.first() > end[0] ? chunk.first() : start[0];
            end[0] = chunk.end();
            return end[0] < to;
        });
        return end[0] < to ? to : Math.min(start[0], to);
    }

    /**
     * Does one step of deleting the IDs below a number. A sweep visits all of the window's hashes, so it starts only
     * when the IDs to delete are half as many as those that stay. That keeps the work for each ID constant.
     *
     * @return whether the sweep is unfinished, in which case the next call continues it
     */
    public synchronized boolean sweep(DedupWindowKey window, long below, long staying) {
        BlockIdIndexKeys keys = keysOf(window);
        Sweep sweep = sweeps.remove(window);
        if (sweep == null) {
            BlockIdChunk oldest = chunkFrom(window, 0).orElse(null);
            if (oldest == null || oldest.end() > below || below - oldest.first() < staying / 2) {
                return false;
            }
            sweep = new Sweep(below, keys.beforeHashes());
        }
        long limit = sweep.below();
        List<byte[]> seen = new ArrayList<>();
        List<byte[]> dead = new ArrayList<>();
        store.scan(sweep.nextKey(), keys.afterAll(), (key, value) -> {
            seen.add(key);
            if (numberIn(value) < limit) {
                dead.add(key);
            }
            return seen.size() < SWEEP_STEP_HASHES;
        });
        store.write(changes -> {
            dead.forEach(changes::delete);
            if (seen.size() < SWEEP_STEP_HASHES) {
                changes.deleteRange(keys.chunk(0), keys.chunk(limit));
            } else {
                sweeps.put(window, new Sweep(limit, seen.get(seen.size() - 1)));
            }
        });
        return sweeps.containsKey(window);
    }

    /** The windows for which the index holds any key. */
    public List<DedupWindowKey> windows() {
        List<DedupWindowKey> windows = new ArrayList<>();
        for (int seen = -1; seen < windows.size(); ) {
            seen = windows.size();
            byte[] from = seen == 0
                    ? new byte[] {name}
                    : keysOf(windows.get(seen - 1)).afterAll();
            store.scan(from, new byte[] {(byte) (name + 1)}, (key, value) -> {
                windows.add(BlockIdIndexKeys.windowOf(key));
                return false;
            });
        }
        return windows;
    }

    public synchronized void drop(DedupWindowKey window) {
        sweeps.remove(window);
        BlockIdIndexKeys keys = keysOf(window);
        store.write(changes -> changes.deleteRange(keys.beforeAll(), keys.afterAll()));
    }

    public void sync() {
        store.sync();
    }

    /** Whether a different chunk is stored at this chunk's first number. A chunk that has been swept does not count. */
    private boolean contradicts(DedupWindowKey window, BlockIdChunk chunk) {
        return chunkFrom(window, chunk.first())
                .filter(stored -> stored.first() <= chunk.first() && !stored.equals(chunk))
                .isPresent();
    }

    private static void put(
            BlockIdIndexKeys keys, BlockIdChunk chunk, Predicate<BlockId> isLatest, KeyValueStore.Changes changes) {
        ByteWriter out = new ByteWriter(32 * chunk.ids().size());
        chunk.write(out);
        changes.put(keys.chunk(chunk.end() - 1), out.toBytes());
        long number = chunk.first();
        for (BlockId id : chunk.ids()) {
            if (isLatest.test(id)) {
                changes.put(keys.hash(id.hash()), bytesOf(number));
            }
            number++;
        }
    }

    /** The chunk that contains this number, or else the next chunk after it. */
    private Optional<BlockIdChunk> chunkFrom(DedupWindowKey window, long number) {
        List<BlockIdChunk> found = new ArrayList<>(1);
        scan(window, number, chunk -> {
            found.add(chunk);
            return false;
        });
        return found.stream().findFirst();
    }

    private long endOf(BlockIdIndexKeys keys) {
        return store.get(keys.end()).map(BlockIdIndex::numberIn).orElse(0L);
    }

    private BlockIdIndexKeys keysOf(DedupWindowKey window) {
        return new BlockIdIndexKeys(name, window);
    }

    private static byte[] bytesOf(long number) {
        ByteWriter out = new ByteWriter(Long.BYTES);
        out.writeVarUInt(number);
        return out.toBytes();
    }

    private static long numberIn(byte[] value) {
        return new ByteReader(SUBJECT, value).readVarUInt();
    }
}
