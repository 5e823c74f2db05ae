package io.shardgate.node.ingest;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The rows that a commit could not write. It plans again without their pieces, so that those hold up no others. */
final class Unwritable {
    /** Tries writing some rows alone, and throws what that meets. */
    interface Trial {
        void write(Share share) throws IOException;
    }

    private final Map<Share, ShardgateException> reasons = new HashMap<>();

    /** Throws why the rows cannot be written, if that is so. */
    void check(Share share) {
        ShardgateException reason = reasons.get(share);
        if (reason != null) {
            throw reason;
        }
    }

    /** Blames some of a part's rows for its failure, and always at least one share. */
    void narrowDown(List<Share> shares, ShardgateException failure, Trial trial) {
        int known = reasons.size();
        for (Share share : shares) {
            try {
                trial.write(share);
            } catch (IOException | RuntimeException own) {
                reasons.put(share, ShardgateException.of(own));
            }
        }
        if (reasons.size() > known) {
            return;
        }
        if (failure.code() == ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR || shares.size() == 1) {
            shares.forEach(share -> reasons.put(share, failure));
        } else {
            // They fail only together, so the later half waits for another commit.
            ShardgateException crowded = ErrorCode.CANNOT_WRITE_TO_FILE_DESCRIPTOR.exception(
                    "The rows could not share a part with others. " + failure.message(), failure);
            shares.subList(shares.size() / 2, shares.size()).forEach(share -> reasons.put(share, crowded));
        }
    }
}
