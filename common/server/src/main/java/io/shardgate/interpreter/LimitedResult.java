package io.shardgate.interpreter;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.error.ErrorCode;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Setting;
import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds a query's result to {@code max_result_rows} and {@code max_result_bytes}. Like ClickHouse, it cuts no block. */
final class LimitedResult implements BlockSource {
    private final BlockSource result;
    private final Settings settings;
    private long rows;
    private long bytes;
    private boolean isFull;

    LimitedResult(BlockSource result, Settings settings) {
        this.result = result;
        this.settings = settings;
    }

    @Override
    public List<Field> fields() {
        return result.fields();
    }

    @Override
    public @Nullable Block next() {
        Block block = isFull ? null : result.next();
        if (block != null) {
            rows += block.rows();
            bytes += block.byteSize();
            check(rows, SelectSettings.MAX_RESULT_ROWS);
            check(bytes, SelectSettings.MAX_RESULT_BYTES);
        }
        return block;
    }

    @Override
    public void close() {
        result.close();
    }

    private void check(long size, Setting<Long> setting) {
        long limit = settings.get(setting);
        if (limit == 0 || size < limit) {
            return;
        }
        if (settings.get(SelectSettings.RESULT_OVERFLOW_MODE).equals("break")) {
            isFull = true;
        } else if (size > limit) {
            throw ErrorCode.TOO_MANY_ROWS_OR_BYTES.exception("The result is larger than " + setting.name()
                    + ", which is " + limit + ". Raise that, or set result_overflow_mode=break to get a part");
        }
    }
}
