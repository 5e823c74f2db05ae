package io.shardgate.insert;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.block.InputBlock;
import io.shardgate.error.ErrorCode;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Supplies a query's result as the rows of INSERT … SELECT. It matches columns by position, and splits oversized
 * blocks.
 */
final class QueryChunkSource implements ChunkSource {
    private final BlockSource result;
    private final List<Field> fields;
    private final boolean nullIsOmitted;
    private final Deque<Block> ready = new ArrayDeque<>();
    private long rowsBefore;

    QueryChunkSource(BlockSource result, List<Field> fields, Settings settings) {
        if (result.fields().size() != fields.size()) {
            throw ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH.exception(
                    "The SELECT gives " + result.fields().size() + " columns, and the INSERT takes " + fields.size());
        }
        this.result = result;
        this.fields = fields;
        nullIsOmitted = settings.get(InsertSettings.NULL_AS_DEFAULT);
    }

    @Override
    public @Nullable InputBlock next() {
        Block block = ready.isEmpty() ? result.next() : ready.pop();
        if (block == null) {
            return null;
        }
        while (block.rows() > 1 && block.byteSize() > BlockSquasher.MAX_BLOCK_BYTES) {
            ready.push(block.slice(block.rows() / 2, block.rows()));
            block = block.slice(0, block.rows() / 2);
        }
        InputBlock converted = BlockConverter.byPosition(block, fields, rowsBefore, nullIsOmitted);
        rowsBefore += block.rows();
        return converted;
    }
}
