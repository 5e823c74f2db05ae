package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.BlockIdChunk;
import io.shardgate.dedup.RecordedBlockId;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowLimits;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/**
 * A dedup window of format 1, whose block IDs are part of the state and of its snapshots. They move to the index when
 * format 2 begins.
 *
 * <p>The IDs are kept oldest first in a ring buffer of primitive arrays with a hash index, at 44 bytes each. Lookups
 * take the limits as arguments, so a changed setting takes effect at once and in the same way on every replica.
 */
public final class HeapDedupWindow {
    private static final int HIGH = 0;
    private static final int LOW = 1;
    private static final int DIGEST = 2;
    private static final int TIME = 3;
    private static final int WORDS = 4;

    private long[] words = new long[WORDS];
    private String[] partitions = new String[1];
    /** A hash table with open addressing, at most half full. A cell holds a slot of the ring plus one, or 0. */
    private int[] index = new int[2];

    private int head;
    private int size;

    /** Returns the ID with this hash, if it is among the newest {@code count} and has not expired. */
    public Optional<RecordedBlockId> find(Hash128 hash, long count, DedupWindowLimits limits, long now) {
        int slot = index[cellOf(hash.high(), hash.low())] - 1;
        boolean isHeld =
                slot >= 0 && size - wrap(slot - head) <= count && words[WORDS * slot + TIME] >= limits.oldestTime(now);
        return isHeld ? Optional.of(at(wrap(slot - head))) : Optional.empty();
    }

    /** Returns how many IDs are within these limits. */
    public int size(DedupWindowLimits limits, long now) {
        int from = (int) Math.max(0, size - limits.blocks());
        for (int to = size; from < to; ) {
            int middle = (from + to) >>> 1;
            if (timeAt(middle) < limits.oldestTime(now)) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return limits.isOff() ? 0 : size - from;
    }

    /** Returns how late a retry may come and still be caught. That is the age limit, or less if the window is full. */
    public Duration horizon(DedupWindowLimits limits, long now) {
        if (limits.isOff()) {
            return Duration.ZERO;
        }
        return size(limits, now) < limits.blocks()
                ? Duration.ofSeconds(limits.seconds())
                : Duration.of(Math.max(0, now - timeAt((int) (size - limits.blocks()))), ChronoUnit.MICROS);
    }

    /** Adds an ID that {@link #find} does not find under these limits. */
    void add(BlockId id, long time, DedupWindowLimits limits) {
        while (size > 0 && (size >= limits.blocks() || timeAt(0) < limits.oldestTime(time))) {
            evictOldest();
        }
        String newest = size == 0 ? "" : partitions[wrap(head + size - 1)];
        append(
                id.hash().high(),
                id.hash().low(),
                id.digest(),
                time,
                id.partition().equals(newest) ? newest : id.partition().intern());
    }

    /** Removes a partition's IDs that were recorded at the matching times. The other IDs keep their order. */
    void forget(String partition, LongPredicate times) {
        for (int left = size; left > 0; left--) {
            int at = WORDS * head;
            String own = partitions[head];
            evictOldest();
            if (!own.equals(partition) || !times.test(words[at + TIME])) {
                append(words[at + HIGH], words[at + LOW], words[at + DIGEST], words[at + TIME], own);
            }
        }
    }

    /** Passes all IDs to the receiver, numbered from 0, with one call for each commit that recorded some. */
    void forEachCommit(Consumer<List<BlockIdChunk>> receiver) {
        for (int first = 0, next = 0; first < size; first = next) {
            List<BlockId> ids = new ArrayList<>();
            for (; next < size && timeAt(next) == timeAt(first); next++) {
                ids.add(at(next).id());
            }
            receiver.accept(BlockIdChunk.split(first, timeAt(first), ids));
        }
    }

    int count() {
        return size;
    }

    void write(ByteWriter out) {
        Map<String, Integer> codes = new HashMap<>();
        out.writeVarUInt(size);
        for (int i = 0; i < size; i++) {
            int slot = wrap(head + i);
            out.writeLong(words[WORDS * slot + HIGH]);
            out.writeLong(words[WORDS * slot + LOW]);
            out.writeVarUInt(words[WORDS * slot + DIGEST]);
            out.writeVarUInt(timeAt(i) - (i == 0 ? 0 : timeAt(i - 1)));
            Integer code = codes.putIfAbsent(partitions[slot], codes.size());
            out.writeVarUInt(code == null ? codes.size() - 1 : code);
            if (code == null) {
                out.writeString(partitions[slot]);
            }
        }
    }

    static HeapDedupWindow read(ByteReader in) {
        HeapDedupWindow window = new HeapDedupWindow();
        List<String> partitions = new ArrayList<>();
        long time = 0;
        for (int left = in.readVarUIntUpTo(in.remaining()); left > 0; left--) {
            long high = in.readLong();
            long low = in.readLong();
            long digest = in.readVarUInt();
            time += in.readVarUInt();
            int code = in.readVarUIntUpTo(partitions.size());
            if (code == partitions.size()) {
                partitions.add(in.readString());
            }
            window.append(high, low, digest, time, partitions.get(code));
        }
        return window;
    }

    private void append(long high, long low, long digest, long time, String partition) {
        if (size == partitions.length) {
            grow();
        }
        int slot = wrap(head + size++);
        words[WORDS * slot + HIGH] = high;
        words[WORDS * slot + LOW] = low;
        words[WORDS * slot + DIGEST] = digest;
        words[WORDS * slot + TIME] = time;
        partitions[slot] = partition;
        index[cellOf(high, low)] = slot + 1;
    }

    private void grow() {
        long[] oldWords = words;
        String[] oldPartitions = partitions;
        int oldHead = head;
        words = new long[2 * oldWords.length];
        partitions = new String[2 * oldPartitions.length];
        index = new int[2 * partitions.length];
        head = 0;
        size = 0;
        for (int i = 0; i < oldPartitions.length; i++) {
            int slot = (oldHead + i) % oldPartitions.length;
            int at = WORDS * slot;
            append(
                    oldWords[at + HIGH],
                    oldWords[at + LOW],
                    oldWords[at + DIGEST],
                    oldWords[at + TIME],
                    oldPartitions[slot]);
        }
    }

    /** Empties the oldest ID's cell, and moves back those after it that a lookup would no longer reach. */
    private void evictOldest() {
        int mask = index.length - 1;
        int hole = cellOf(words[WORDS * head + HIGH], words[WORDS * head + LOW]);
        for (int cell = (hole + 1) & mask; index[cell] != 0; cell = (cell + 1) & mask) {
            int home = (int) words[WORDS * (index[cell] - 1) + LOW] & mask;
            if (((cell - home) & mask) >= ((cell - hole) & mask)) {
                index[hole] = index[cell];
                hole = cell;
            }
        }
        index[hole] = 0;
        head = wrap(head + 1);
        size--;
    }

    /** Returns the cell that holds an ID, or the empty cell where it would go. */
    private int cellOf(long high, long low) {
        int mask = index.length - 1;
        int cell = (int) low & mask;
        while (index[cell] != 0
                && (words[WORDS * (index[cell] - 1) + HIGH] != high || words[WORDS * (index[cell] - 1) + LOW] != low)) {
            cell = (cell + 1) & mask;
        }
        return cell;
    }

    private RecordedBlockId at(int fromOldest) {
        int slot = wrap(head + fromOldest);
        Hash128 hash = new Hash128(words[WORDS * slot + HIGH], words[WORDS * slot + LOW]);
        return new RecordedBlockId(
                fromOldest, timeAt(fromOldest), new BlockId(partitions[slot], hash, words[WORDS * slot + DIGEST]));
    }

    private long timeAt(int fromOldest) {
        return words[WORDS * wrap(head + fromOldest) + TIME];
    }

    private int wrap(int slot) {
        return slot & (partitions.length - 1);
    }
}
