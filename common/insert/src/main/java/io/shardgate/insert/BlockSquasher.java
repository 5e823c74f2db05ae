package io.shardgate.insert;

import io.shardgate.block.AddedColumnPadding;
import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Joins small chunks into blocks, like ClickHouse's squashing. Where a block ends depends only on the rows and the
 * settings, so a retry is cut into the same blocks.
 */
final class BlockSquasher implements ChunkSource {
    /** The size at which a block is closed at the latest. The row that reaches this size is still part of the block. */
    static final long MAX_BLOCK_BYTES = 32 << 20;

    private final ChunkSource source;
    private final AddedColumnPadding padding;
    private final long minRows;
    private final long minBytes;
    private @Nullable InputBlock heldBack;
    private boolean ended;

    BlockSquasher(ChunkSource source, Settings settings, AddedColumnPadding padding) {
        this.padding = padding;
        this.source = source;
        minRows = settings.get(InsertSettings.MIN_BLOCK_ROWS);
        minBytes = settings.get(InsertSettings.MIN_BLOCK_BYTES);
    }

    @Override
    public @Nullable InputBlock next() {
        List<InputBlock> joined = new ArrayList<>();
        long rows = 0;
        long bytes = 0;
        long paddingBytes = 0;
        for (InputBlock chunk = take(); chunk != null; chunk = take()) {
            long chunkPadding = padding.bytesOf(chunk.omitted());
            long chunkBytes = chunk.block().byteSize()
                    - chunkPadding
                    - padding.spareBytes(chunk.block().rows());
            if (!joined.isEmpty() && bytes + chunkBytes > MAX_BLOCK_BYTES) {
                heldBack = chunk;
                break;
            }
            joined.add(chunk);
            rows += chunk.block().rows();
            bytes += chunkBytes;
            paddingBytes += chunkPadding;
            if (isEnough(rows, bytes) || paddingBytes > AddedColumnPadding.MAX_BYTES) {
                break;
            }
        }
        return joined.isEmpty() ? null : join(joined);
    }

    private boolean isEnough(long rows, long bytes) {
        return (minRows == 0 && minBytes == 0)
                || (minRows > 0 && rows >= minRows)
                || (minBytes > 0 && bytes >= minBytes)
                || bytes >= MAX_BLOCK_BYTES;
    }

    private @Nullable InputBlock take() {
        InputBlock chunk = heldBack;
        heldBack = null;
        while (!ended && (chunk == null || chunk.block().rows() == 0)) {
            chunk = source.next();
            ended = chunk == null;
        }
        return chunk;
    }

    private static InputBlock join(List<InputBlock> chunks) {
        if (chunks.size() == 1) {
            return chunks.get(0);
        }
        List<BitSet> omitted = Stream.generate(BitSet::new)
                .limit(chunks.get(0).omitted().size())
                .toList();
        int offset = 0;
        for (InputBlock chunk : chunks) {
            for (int column = 0; column < omitted.size(); column++) {
                BitSet rows = chunk.omitted().get(column);
                for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
                    omitted.get(column).set(offset + row);
                }
            }
            offset += chunk.block().rows();
        }
        return new InputBlock(
                Block.concat(chunks.stream().map(InputBlock::block).toList()), omitted);
    }
}
