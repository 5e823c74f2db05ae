package io.shardgate.tcp;

import io.shardgate.binary.PooledByteArray;
import io.shardgate.compression.CompressedBlock;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.nativeformat.WireInput;
import io.shardgate.io.Spool;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The decompressed bytes of a client's compressed blocks. Each is spooled until it is whole, and only then gets memory,
 * which it gives back before the next is waited for. So a client that stalls holds none.
 */
final class CompressedInput extends WireInput implements AutoCloseable {
    /** The Go clients compress a whole column at once, so this is the limit on a Native block, not that of HTTP's frames. */
    private static final int MAX_BLOCK_BYTES = 64 << 20;

    private static final byte[] NONE = {};

    private final WireInput socket;
    private final TcpServices services;
    private final long maxBytes;
    private MemoryBudget.Reservation reservation = () -> {};
    private @Nullable PooledByteArray plain;

    CompressedInput(WireInput socket, TcpServices services, long maxBytes) {
        this.socket = socket;
        this.services = services;
        this.maxBytes = maxBytes;
    }

    @Override
    protected void fill() throws IOException {
        CompressedBlock block;
        do {
            close();
            byte[] header = socket.readBytes(CompressedBlock.HEADER_BYTES);
            block = parse(header);
            try (Spool received = new Spool(services.scratch())) {
                received.write(header);
                socket.transferTo(received, block.length() - header.length);
                decode(block, received);
            }
        } while (block.plainLength() == 0);
    }

    @Override
    public void close() {
        setChunk(NONE, 0);
        if (plain != null) {
            plain.close();
            plain = null;
        }
        reservation.close();
    }

    private CompressedBlock parse(byte[] header) {
        try {
            return CompressedBlock.of(header, (int) Math.min(MAX_BLOCK_BYTES, maxBytes));
        } catch (IOException damage) {
            throw damaged(damage);
        }
    }

    private void decode(CompressedBlock block, Spool received) {
        reservation = services.memory().reserve((long) block.length() + block.plainLength());
        PooledByteArray decoded = new PooledByteArray(block.plainLength());
        plain = decoded;
        try (PooledByteArray compressed = new PooledByteArray(block.length())) {
            received.input().readNBytes(compressed.array(), 0, block.length());
            block.decode(compressed.array(), decoded.array());
        } catch (IOException damage) {
            throw damaged(damage);
        }
        setChunk(decoded.array(), block.plainLength());
    }

    private static ShardgateException damaged(IOException damage) {
        return ErrorCode.CANNOT_DECOMPRESS.exception("A compressed block is damaged: " + damage.getMessage(), damage);
    }
}
