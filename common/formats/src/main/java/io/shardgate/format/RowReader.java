package io.shardgate.format;

import io.shardgate.block.AddedColumnPadding;
import io.shardgate.block.InputBlock;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one body as blocks. It does not close its stream, and is of no use once it has thrown. */
public interface RowReader {
    /**
     * The next rows in fresh columns, or null after the last. A block closes after the row with which it reaches either
     * limit, so equal rows give equal blocks in any format, however the stream was chunked.
     */
    @Nullable
    InputBlock read(int maxRows, long maxBytes, AddedColumnPadding padding);

    default @Nullable InputBlock read(int maxRows, long maxBytes) {
        return read(maxRows, maxBytes, AddedColumnPadding.NONE);
    }

    /** Lines passed over so far: titles, a spreadsheet's rows of empty cells, and what the settings say to skip. */
    long skippedRows();

    /** The first few names of fields that named no column. */
    Set<String> skippedFields();
}
