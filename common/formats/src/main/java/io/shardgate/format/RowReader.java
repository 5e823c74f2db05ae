package io.shardgate.format;

import io.shardgate.block.AddedColumnPadding;
import io.shardgate.block.InputBlock;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Parses the data of one insert into blocks. A reader does not close its stream, and must not be used after it has
 * thrown.
 */
public interface RowReader {
    /**
     * Returns the next rows in new columns, or null after the last row. A block ends with the row that reaches either
     * limit. The same rows therefore give the same blocks in every format and however the stream was chunked, which the
     * deduplication of retries relies on.
     */
    @Nullable
    InputBlock read(int maxRows, long maxBytes, AddedColumnPadding padding);

    default @Nullable InputBlock read(int maxRows, long maxBytes) {
        return read(maxRows, maxBytes, AddedColumnPadding.NONE);
    }

    /**
     * Returns how many lines were skipped so far: titles, rows of empty cells, and those that the settings say to skip.
     */
    long skippedRows();

    /** Returns the first few field names that matched no column. */
    Set<String> skippedFields();
}
