package io.shardgate.insert;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.block.InputBlock;
import io.shardgate.error.ErrorCode;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Supplies a query's result as the rows of INSERT … SELECT. It matches columns by position, and splits oversized
 * blocks.
 */
final class QueryChunkSource implements ChunkSource {
    private final BlockSource result;
    private final List<BitSet> omitted;
    private final List<Field> fields;
    private final boolean nullIsOmitted;
    private final Deque<Block> ready = new ArrayDeque<>();
    private long rowsBefore;

    /** @param omitted for each column, the rows of the whole result that omit it. It is empty if none does. */
    QueryChunkSource(BlockSource result, List<BitSet> omitted, List<Field> fields, Settings settings) {
        if (result.fields().size() != fields.size()) {
            throw ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH.exception(
                    "The SELECT gives " + result.fields().size() + " columns, and the INSERT takes " + fields.size());
        }
        this.result = result;
        this.omitted = omitted;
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
        for (int i = 0; i < omitted.size(); i++) {
            // The converter's sets may be the NULLs of the result's own columns, so they are copied.
            BitSet rows = omitted.get(i).get((int) rowsBefore, (int) rowsBefore + block.rows());
            rows.or(converted.omitted().get(i));
            converted.omitted().set(i, rows);
        }
        rowsBefore += block.rows();
        return converted;
    }
}
