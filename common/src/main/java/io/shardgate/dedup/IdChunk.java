package io.shardgate.dedup;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * Consecutive IDs of one window, recorded at the same time. They are stored and copied between replicas as:
 *
 * <pre>first time count (partition hash:16 digest)…</pre>
 *
 * @param first the number of the first
 * @param time in microseconds
 */
public record IdChunk(long first, long time, List<BlockId> ids) {
    /** A duplicate's verdict reads the chunk that has its ID, so chunks are small. */
    private static final int MAX_IDS = 256;

    /** The IDs in as many chunks as they need. Every replica cuts them alike. */
    public static List<IdChunk> split(long first, long time, List<BlockId> ids) {
        List<IdChunk> chunks = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += MAX_IDS) {
            chunks.add(new IdChunk(first + from, time, ids.subList(from, Math.min(ids.size(), from + MAX_IDS))));
        }
        return chunks;
    }

    /** The number after the last. */
    public long end() {
        return first + ids.size();
    }

    public RecordedId at(long number) {
        return new RecordedId(number, time, ids.get((int) (number - first)));
    }

    public static IdChunk read(ByteReader in) {
        return new IdChunk(in.readCount(), in.readCount(), in.readAll(() -> BlockId.read(in)));
    }

    public void write(ByteWriter out) {
        out.writeCount(first);
        out.writeCount(time);
        out.writeAll(ids, id -> id.write(out));
    }
}
