package io.shardgate.compression;

import io.shardgate.binary.LittleEndian;
import io.shardgate.concurrent.MemoryBudget;
import java.io.IOException;
import java.io.InputStream;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHashFactory;

/** The LZ4 frame format. The library's reader refuses linked blocks, which Python's {@code lz4} writes by default. */
final class Lz4Frames extends BlockwiseInput {
    private static final XXHashFactory HASHES = XXHashFactory.safeInstance();
    private static final int MAGIC = 0x184D2204;
    private static final int SKIPPABLE_MAGIC = 0x184D2A50;
    private static final int VERSION_AND_DICTIONARY_BITS = 0xC3;
    private static final int VERSION = 0x40;
    private static final int INDEPENDENT = 0x20;
    private static final int HAS_BLOCK_CHECKSUMS = 0x10;
    private static final int HAS_CONTENT_SIZE = 0x08;
    private static final int HAS_CONTENT_CHECKSUM = 0x04;
    private static final int WINDOW_BYTES = 64 << 10;

    /** A block is read to here, which leaves room in front for the window and its length. */
    private static final int BLOCK_START = WINDOW_BYTES + 512;

    private static final int LONG_RUN = 15;
    private static final int MORE_LENGTH = 255;

    private final byte[] header = new byte[2 + Long.BYTES + 1];
    private final byte[] word = new byte[Integer.BYTES];
    private final StreamingXXHash32 contentHash = HASHES.newStreamingHash32(0);
    private boolean inFrame;
    private int maxBlockBytes;
    private long contentBytes;

    Lz4Frames(InputStream source, MemoryBudget memory) {
        super(source, memory);
    }

    @Override
    boolean decodeBlock() throws IOException {
        if (!inFrame) {
            return hasMore() && startFrame();
        }
        int mark = readInt();
        int length = mark & Integer.MAX_VALUE;
        if (mark == 0) {
            endFrame();
            return true;
        }
        require(length <= maxBlockBytes, "a block is longer than its frame allows");
        readFully(packed, BLOCK_START, length);
        require(
                !has(HAS_BLOCK_CHECKSUMS) || readInt() == HASHES.hash32().hash(packed, BLOCK_START, length, 0),
                "a block's checksum is wrong");
        int window = has(INDEPENDENT) ? 0 : Math.min(WINDOW_BYTES, limit);
        if (mark < 0) {
            System.arraycopy(plain, limit - window, plain, 0, window);
            System.arraycopy(packed, BLOCK_START, plain, window, length);
            limit = window + length;
        } else {
            int start = window == 0 ? BLOCK_START : prependWindow(window, BLOCK_START + length);
            limit = Lz4Blocks.DECOMPRESSOR.decompress(
                    packed, start, BLOCK_START + length - start, plain, 0, window + maxBlockBytes);
        }
        position = window;
        contentBytes += limit - position;
        if (has(HAS_CONTENT_CHECKSUM)) {
            contentHash.update(plain, position, limit - position);
        }
        return true;
    }

    /**
     * Makes a linked block stand alone: the output that it may refer to joins the literals of its first sequence.
     * Returns where the block now starts.
     */
    private int prependWindow(int window, int end) throws IOException {
        int at = BLOCK_START;
        int token = packed[at++] & 0xFF;
        int literals = token >>> 4;
        for (int more = literals == LONG_RUN ? MORE_LENGTH : 0; more == MORE_LENGTH; literals += more) {
            require(at < end, "a block ends too early");
            more = packed[at++] & 0xFF;
        }
        at -= window;
        System.arraycopy(plain, limit - window, packed, at, window);
        literals += window;
        if (literals >= LONG_RUN) {
            packed[--at] = (byte) ((literals - LONG_RUN) % MORE_LENGTH);
            for (int full = (literals - LONG_RUN) / MORE_LENGTH; full > 0; full--) {
                packed[--at] = (byte) MORE_LENGTH;
            }
        }
        packed[--at] = (byte) (Math.min(literals, LONG_RUN) << 4 | (token & 0x0F));
        return at;
    }

    private boolean startFrame() throws IOException {
        int magic = readInt();
        if ((magic & ~0x0F) == SKIPPABLE_MAGIC) {
            source.skipNBytes(Integer.toUnsignedLong(readInt()));
            return true;
        }
        require(magic == MAGIC, "a frame's header is missing. For ClickHouse's own blocks, use decompress=1");
        readFully(header, 0, 2);
        int length = has(HAS_CONTENT_SIZE) ? 2 + Long.BYTES : 2;
        readFully(header, 2, length - 1);
        int sizeCode = header[1] >> 4;
        require(
                header[length] == (byte) (HASHES.hash32().hash(header, 0, length, 0) >> 8)
                        && (header[0] & VERSION_AND_DICTIONARY_BITS) == VERSION
                        && sizeCode >= 4,
                "a frame's header is damaged, or names a dictionary");
        maxBlockBytes = 1 << (8 + 2 * sizeCode);
        makeRoom(BLOCK_START + maxBlockBytes);
        inFrame = true;
        position = 0;
        limit = 0;
        contentBytes = 0;
        contentHash.reset();
        return true;
    }

    private void endFrame() throws IOException {
        require(!has(HAS_CONTENT_CHECKSUM) || readInt() == contentHash.getValue(), "its checksum is wrong");
        require(!has(HAS_CONTENT_SIZE) || LittleEndian.readLong(header, 2) == contentBytes, "its length is wrong");
        inFrame = false;
    }

    private boolean has(int flag) {
        return (header[0] & flag) != 0;
    }

    private int readInt() throws IOException {
        readFully(word, 0, word.length);
        return LittleEndian.readInt(word, 0);
    }
}
