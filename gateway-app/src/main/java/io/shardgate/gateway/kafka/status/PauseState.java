package io.shardgate.gateway.kafka.status;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the reason why a partition, topic or group is paused, if it is. It logs only changes of the reason. */
public final class PauseState {
    private static final Logger LOG = LoggerFactory.getLogger(PauseState.class);

    private final String subject;
    private volatile @Nullable String reason;

    public PauseState(String subject) {
        this.subject = subject;
    }

    public void set(ShardgateException failure) {
        if (!failure.message().equals(reason)) {
            boolean isBug = failure.code() == ErrorCode.LOGICAL_ERROR;
            LOG.warn("{} is paused: {}", subject, failure.message(), isBug ? failure : null);
        }
        reason = failure.message();
    }

    public void clear() {
        if (reason != null) {
            reason = null;
            LOG.info("{} has resumed", subject);
        }
    }

    public Optional<String> reason() {
        return Optional.ofNullable(reason);
    }
}
