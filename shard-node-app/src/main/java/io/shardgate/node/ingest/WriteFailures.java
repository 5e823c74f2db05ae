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
    void isolate(List<PartitionRows> inputs, ShardgateException failure, TrialWrite trial) {
        int failedBefore = reasons.size();
        for (PartitionRows partitionRows : inputs) {
            try {
                trial.write(partitionRows);
            } catch (IOException | RuntimeException alone) {
                reasons.put(partitionRows, ShardgateException.of(alone));
            }
        }
        if (reasons.size() > failedBefore) {
            return;
        }
        if (failure.code() == ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR || inputs.size() == 1) {
            inputs.forEach(partitionRows -> reasons.put(partitionRows, failure));
        } else {
            // The inputs fail only in combination, so the later half is deferred to another commit.
            ShardgateException deferral = ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception(
                    "The rows could not share a part with others. " + failure.message(), failure);
            inputs.subList(inputs.size() / 2, inputs.size())
                    .forEach(partitionRows -> reasons.put(partitionRows, deferral));
        }
    }
}
