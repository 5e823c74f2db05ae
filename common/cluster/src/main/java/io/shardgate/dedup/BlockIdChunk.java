package io.shardgate.dedup;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * Consecutive block IDs of one window that were recorded at the same time. A chunk is stored, and copied between
 * replicas, as:
 *
 * <pre>first time count (partition hash:16 digest)…</pre>
 *
 * @param first the number of the first ID
 * @param time when the IDs were recorded, in microseconds
 */
public record BlockIdChunk(long first, long time, List<BlockId> ids) {
    /** Chunks are small, because looking up a duplicate reads the whole chunk that has its ID. */
    private static final int MAX_IDS = 256;

    /** Splits the IDs into chunks. Every replica splits them at the same places. */
    public static List<BlockIdChunk> split(long first, long time, List<BlockId> ids) {
        List<BlockIdChunk> chunks = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += MAX_IDS) {
            chunks.add(new BlockIdChunk(first + from, time, ids.subList(from, Math.min(ids.size(), from + MAX_IDS))));
        }
        return chunks;
    }

    /** The number that follows the last ID's. */
    public long end() {
        return first + ids.size();
    }

    public RecordedBlockId at(long number) {
        return new RecordedBlockId(number, time, ids.get((int) (number - first)));
    }

    public static BlockIdChunk read(ByteReader in) {
        return new BlockIdChunk(in.readVarUInt(), in.readVarUInt(), in.readList(() -> BlockId.read(in)));
    }

    public void write(ByteWriter out) {
        out.writeVarUInt(first);
        out.writeVarUInt(time);
        out.writeList(ids, id -> id.write(out));
    }
}
