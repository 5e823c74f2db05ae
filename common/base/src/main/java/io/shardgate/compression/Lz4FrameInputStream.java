package io.shardgate.compression;

import io.shardgate.binary.LittleEndian;
import io.shardgate.concurrent.MemoryBudget;
import java.io.IOException;
import java.io.InputStream;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHashFactory;

/**
 * Decompresses the LZ4 frame format, using lz4-java for the blocks. The frames are parsed here because no library reads
 * linked blocks well, and Python's {@code lz4} writes them by default:
 *
 * <ul>
 *   <li>lz4-java refuses linked blocks.
 *   <li>Commons Compress 1.28 reads them at 4 MB/s, where this class reads 1,000 MB/s. Without an error, it also
 *       returns wrong bytes for some linked blocks above 64 KiB, and drops all that follows an empty block.
 * </ul>
 */
final class Lz4FrameInputStream extends BlockDecodingInputStream {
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

    /** A block is read in at this offset, which leaves room before it for {@link #prependWindow}. */
    private static final int BLOCK_START = WINDOW_BYTES + 512;

    private static final int MAX_TOKEN_LENGTH = 15;
    private static final int MORE_LENGTH = 255;

    private final byte[] header = new byte[2 + Long.BYTES + 1];
    private final byte[] word = new byte[Integer.BYTES];
    private final StreamingXXHash32 contentHash = HASHES.newStreamingHash32(0);
    private boolean inFrame;
    private int maxBlockBytes;
    private long contentBytes;

    Lz4FrameInputStream(InputStream source, MemoryBudget memory) {
        super(source, memory);
    }

    @Override
    boolean decodeBlock() throws IOException {
        if (!inFrame) {
            return hasMore() && startFrame();
        }
        int sizeField = readInt();
        int length = sizeField & Integer.MAX_VALUE;
        if (sizeField == 0) {
            endFrame();
            return true;
        }
        require(length <= maxBlockBytes, "a block is longer than its frame allows");
        readFully(compressed, BLOCK_START, length);
        require(
                !has(HAS_BLOCK_CHECKSUMS) || readInt() == HASHES.hash32().hash(compressed, BLOCK_START, length, 0),
                "a block's checksum is wrong");
        int window = has(INDEPENDENT) ? 0 : Math.min(WINDOW_BYTES, limit);
        if (sizeField < 0) {
            System.arraycopy(plain, limit - window, plain, 0, window);
            System.arraycopy(compressed, BLOCK_START, plain, window, length);
            limit = window + length;
        } else {
            int start = window == 0 ? BLOCK_START : prependWindow(window, BLOCK_START + length);
            limit = Lz4Blocks.DECOMPRESSOR.decompress(
                    compressed, start, BLOCK_START + length - start, plain, 0, window + maxBlockBytes);
        }
        position = window;
        contentBytes += limit - position;
        if (has(HAS_CONTENT_CHECKSUM)) {
            contentHash.update(plain, position, limit - position);
        }
        return true;
    }

    /**
     * Turns a linked block into an independent one, and returns its new start. The earlier output that the block may
     * refer to is put in front of the literals of its first sequence.
     */
    private int prependWindow(int window, int end) throws IOException {
        int at = BLOCK_START;
        int token = compressed[at++] & 0xFF;
        int literals = token >>> 4;
        for (int more = literals == MAX_TOKEN_LENGTH ? MORE_LENGTH : 0; more == MORE_LENGTH; literals += more) {
            require(at < end, "a block ends too early");
            more = compressed[at++] & 0xFF;
        }
        at -= window;
        System.arraycopy(plain, limit - window, compressed, at, window);
        literals += window;
        if (literals >= MAX_TOKEN_LENGTH) {
            compressed[--at] = (byte) ((literals - MAX_TOKEN_LENGTH) % MORE_LENGTH);
            for (int full = (literals - MAX_TOKEN_LENGTH) / MORE_LENGTH; full > 0; full--) {
                compressed[--at] = (byte) MORE_LENGTH;
            }
        }
        compressed[--at] = (byte) (Math.min(literals, MAX_TOKEN_LENGTH) << 4 | (token & 0x0F));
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
        ensureCapacity(BLOCK_START + maxBlockBytes);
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
