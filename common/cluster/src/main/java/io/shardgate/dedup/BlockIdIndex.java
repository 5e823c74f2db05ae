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
 * The block IDs of many windows, on disk, by hash and in the order of their numbers. The index only stores them. Which
 * of them still count is its owner's decision, so it may hold IDs that have left their window until they are swept.
 *
 * <ul>
 *   <li>A chunk and the hashes that point into it are written together.
 *   <li>A hash points at the latest ID that has it, and is believed only if that ID's chunk agrees.
 * </ul>
 */
public final class BlockIdIndex {
    private static final String SUBJECT = "The index of block IDs";

    /** Writers wait while this many hashes are looked at. */
    private static final int SWEPT_AT_ONCE = 2000;

    private final KeyValueStore store;
    private final byte name;
    private final Map<DedupWindowKey, Sweep> sweeps = new HashMap<>();

    @SuppressWarnings("ArrayRecordComponent")
    private record Sweep(long below, byte[] nextKey) {}

    /** @param name tells apart the indexes that share the store */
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

    /** Visits the chunks that have IDs from this number on, in order, for as long as the visitor says true. */
    public void scan(DedupWindowKey window, long from, Predicate<BlockIdChunk> visitor) {
        BlockIdIndexKeys keys = keysOf(window);
        store.scan(
                keys.chunk(from),
                keys.afterChunks(),
                (key, value) -> visitor.test(BlockIdChunk.read(new ByteReader(SUBJECT, value))));
    }

    /** Visits the IDs with the numbers {@code [from, to)}, in order, for as long as the visitor says true. */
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
        // Mostly the oldest ID is young enough, so the search starts there.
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

    /** Adds the window's newest IDs. Doing so again, as the replay of a log does, changes nothing. */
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
                // The log has gone back, as after a restore. What the index had from here on never happened.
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
     * The lowest number from this one on that the index lacks. The answer is stored, so that the next call starts there:
     * the caller must have no more use for IDs below {@code from}.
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
     * Deletes the IDs below a number, once they are half as many as those that stay. Finding them takes a walk over all
     * of the window's hashes, so that proportion keeps the work for each ID constant.
     *
     * @return whether the walk is unfinished, and the next call would go on with it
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
            return seen.size() < SWEPT_AT_ONCE;
        });
        store.write(changes -> {
            dead.forEach(changes::delete);
            if (seen.size() < SWEPT_AT_ONCE) {
                changes.deleteRange(keys.chunk(0), keys.chunk(limit));
            } else {
                sweeps.put(window, new Sweep(limit, seen.get(seen.size() - 1)));
            }
        });
        return sweeps.containsKey(window);
    }

    /** The windows of which it has anything. */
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

    /** Whether other IDs have the chunk's first number. None has it if they have been swept. */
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

    /** The chunk that has this number, or else the next. */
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
