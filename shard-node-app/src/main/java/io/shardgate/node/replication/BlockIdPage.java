package io.shardgate.node.replication;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.BlockIdChunk;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.node.state.ReplicatedStateMachine;
import java.util.ArrayList;
import java.util.List;

/**
 * A page of a window's block IDs, which one replica fetches from another. In version 1, the request and the answer are:
 *
 * <pre>
 * version:1 window:17 from to
 * version:1 checksum:4 count chunk…
 * </pre>
 */
public final class BlockIdPage {
    private static final int VERSION = 1;
    private static final int TARGET_IDS = 1 << 16;

    /** Asks for the IDs with the numbers {@code [from, to)}. */
    public record Request(DedupWindowKey window, long from, long to) {
        public byte[] encode() {
            ByteWriter out = new ByteWriter();
            out.writeByte(VERSION);
            window.write(out);
            out.writeVarUInt(from);
            out.writeVarUInt(to);
            return out.toBytes();
        }

        public static Request decode(byte[] bytes) {
            ByteReader in = new ByteReader("A request for block IDs", bytes);
            in.readVersion(VERSION);
            return new Request(DedupWindowKey.read(in), in.readVarUInt(), in.readVarUInt());
        }
    }

    private BlockIdPage() {}

    /** Encodes the first of the requested chunks that this replica has. There may be gaps between them. */
    public static byte[] serve(Request request, ReplicatedStateMachine stateMachine) {
        // After the log has been restored, the index may hold IDs past the log's end. Those must not be served.
        DedupWindowKey key = request.window();
        long end = Math.min(
                request.to(),
                stateMachine.read(
                        state -> state.table(key.table()).window(key.kind()).next()));
        List<BlockIdChunk> chunks = new ArrayList<>();
        int[] count = new int[1];
        stateMachine.blockIdIndex().scan(key, request.from(), chunk -> {
            count[0] += chunk.ids().size();
            return chunk.first() < end && chunks.add(chunk) && count[0] < TARGET_IDS;
        });
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeWithChecksum(() -> out.writeList(chunks, chunk -> chunk.write(out)));
        return out.toBytes();
    }

    public static List<BlockIdChunk> read(byte[] bytes) {
        ByteReader in = new ByteReader("A page of block IDs", bytes);
        in.readVersion(VERSION);
        in.verifyChecksum();
        return in.readList(() -> BlockIdChunk.read(in));
    }
}
