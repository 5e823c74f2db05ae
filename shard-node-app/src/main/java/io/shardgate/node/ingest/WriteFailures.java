package io.shardgate.node.ingest;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The rows that a commit could not write. It plans again without their pieces, so that those hold up no others. */
final class WriteFailures {
    /** Tries writing some rows alone, and throws what that meets. */
    interface TrialWrite {
        void write(PartitionRows partitionRows) throws IOException;
    }

    private final Map<PartitionRows, ShardgateException> reasons = new HashMap<>();

    /** Throws why the rows cannot be written, if that is so. */
    void throwIfFailed(PartitionRows partitionRows) {
        ShardgateException reason = reasons.get(partitionRows);
        if (reason != null) {
            throw reason;
        }
    }

    /** Blames some of a part's rows for its failure, and always at least one share. */
    void isolate(List<PartitionRows> shares, ShardgateException failure, TrialWrite trial) {
        int known = reasons.size();
        for (PartitionRows partitionRows : shares) {
            try {
                trial.write(partitionRows);
            } catch (IOException | RuntimeException own) {
                reasons.put(partitionRows, ShardgateException.of(own));
            }
        }
        if (reasons.size() > known) {
            return;
        }
        if (failure.code() == ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR || shares.size() == 1) {
            shares.forEach(partitionRows -> reasons.put(partitionRows, failure));
        } else {
            // They fail only together, so the later half waits for another commit.
            ShardgateException crowded = ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception(
                    "The rows could not share a part with others. " + failure.message(), failure);
            shares.subList(shares.size() / 2, shares.size())
                    .forEach(partitionRows -> reasons.put(partitionRows, crowded));
        }
    }
}
