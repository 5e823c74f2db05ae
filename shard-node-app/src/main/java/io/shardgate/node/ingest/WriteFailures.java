package io.shardgate.node.ingest;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Remembers the rows that a commit could not write to a part. The commit plans again without their pieces, so that they
 * do not hold up the others.
 */
final class WriteFailures {
    /** Writes some rows on their own, to find out whether they cause the failure. */
    interface TrialWrite {
        void write(PartitionRows partitionRows) throws IOException;
    }

    private final Map<PartitionRows, ShardgateException> reasons = new HashMap<>();

    /** Throws the recorded failure if these rows could not be written. */
    void throwIfFailed(PartitionRows partitionRows) {
        ShardgateException reason = reasons.get(partitionRows);
        if (reason != null) {
            throw reason;
        }
    }

    /** Finds out which inputs made a part fail. It always records at least one, so that the commit makes progress. */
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
            // The inputs fail only in combination, so the later half is deferred to another commit.
            ShardgateException crowded = ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception(
                    "The rows could not share a part with others. " + failure.message(), failure);
            shares.subList(shares.size() / 2, shares.size())
                    .forEach(partitionRows -> reasons.put(partitionRows, crowded));
        }
    }
}
