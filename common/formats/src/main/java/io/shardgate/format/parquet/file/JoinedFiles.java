package io.shardgate.format.parquet.file;

import io.shardgate.binary.LittleEndian;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.SeekableInput;
import java.io.IOException;
import org.apache.parquet.format.FileMetaData;

/**
 * Notices several files in a row, as {@code cat} joins them. The last footer counts its offsets from the start of its
 * own file, so they would lead into the first one, whose pages may well fit them.
 */
final class JoinedFiles {
    /** The magic number twice: at the end of one file, and at the start of the next. */
    private static final long SEAM = 0x5041_5231_5041_5231L;

    private JoinedFiles() {}

    /**
     * Throws if another file ends within the first bytes of the input.
     *
     * @param searchedBytes how far to look. An earlier file cannot be longer than what the last footer leaves unexplained
     */
    static void refuse(SeekableInput input, long searchedBytes, ReadBudget budget) throws IOException {
        FileRange in = new FileRange(input, 0, searchedBytes);
        long lastBytes = 0;
        // No byte is tried as part of two footers, so the search takes linear time.
        long untried = 0;
        for (long end = 1; end <= searchedBytes; end++) {
            lastBytes = lastBytes << Byte.SIZE | in.read();
            long footerEnd = end - Long.BYTES - Integer.BYTES;
            if (lastBytes == SEAM && footerEnd > 0) {
                long footerStart = footerEnd - LittleEndian.readUnsignedInt(input.read(footerEnd, Integer.BYTES), 0);
                if (footerStart >= untried) {
                    if (isFooter(new FileRange(input, footerStart, footerEnd), budget)) {
                        throw ErrorCode.INCORRECT_DATA.exception("The data is several Parquet files in a row."
                                + " Send each in an insert of its own, or give their names to shardgate load");
                    }
                    untried = footerEnd;
                }
            }
        }
    }

    private static boolean isFooter(FileRange bytes, ReadBudget budget) {
        ReadBudget.Holding memory = budget.newHolding();
        try {
            BoundedThrift.read(new FileMetaData(), "its footer", bytes, memory);
            return true;
        } catch (ShardgateException failure) {
            if (failure.code() != ErrorCode.INCORRECT_DATA) {
                throw failure;
            }
            return false;
        } finally {
            memory.release();
        }
    }
}
