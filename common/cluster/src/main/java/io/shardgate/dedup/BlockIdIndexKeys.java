package io.shardgate.dedup;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.rowhash.Hash128;
import java.nio.ByteBuffer;

/**
 * The keys of one window in an {@link BlockIdIndex}. Each starts with {@code index:1 table:16 kind:1}, and then has one of:
 *
 * <pre>
 * 'c' last:8    a chunk, by the number of its last ID, so that a scan from any number starts at that number's chunk
 * 'e'           the number below which no chunk is missing
 * 'h' hash:16   the number of the latest ID with this hash
 * </pre>
 */
final class BlockIdIndexKeys {
    private static final int PREFIX_BYTES = 18;

    private final byte[] prefix;

    BlockIdIndexKeys(byte index, DedupWindowKey window) {
        ByteWriter out = new ByteWriter(PREFIX_BYTES);
        out.writeByte(index);
        window.write(out);
        prefix = out.array();
    }

    static DedupWindowKey windowOf(byte[] key) {
        ByteReader in = new ByteReader("A key of the index of block IDs", key);
        in.readByte();
        return DedupWindowKey.read(in);
    }

    byte[] chunk(long number) {
        return key('c', Long.BYTES).putLong(number).array();
    }

    byte[] afterChunks() {
        return key('d', 0).array();
    }

    byte[] end() {
        return key('e', 0).array();
    }

    byte[] beforeHashes() {
        return key('h', 0).array();
    }

    byte[] hash(Hash128 hash) {
        return key('h', 2 * Long.BYTES).putLong(hash.high()).putLong(hash.low()).array();
    }

    byte[] beforeAll() {
        return prefix;
    }

    byte[] afterAll() {
        return key('i', 0).array();
    }

    private ByteBuffer key(char kind, int moreBytes) {
        return ByteBuffer.allocate(PREFIX_BYTES + 1 + moreBytes).put(prefix).put((byte) kind);
    }
}
