package io.shardgate.gateway.peers;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.protocol.QueryResultStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** A block as the answer to a call. */
public final class BlockBytes {
    private BlockBytes() {}

    public static byte[] encode(Block rows) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        QueryResultStream.write(BlockSource.of(rows), out);
        return out.toByteArray();
    }

    public static Block decode(byte[] bytes) {
        try (BlockSource rows = new QueryResultStream(new ByteArrayInputStream(bytes), () -> {})) {
            return rows.readAll();
        }
    }
}
