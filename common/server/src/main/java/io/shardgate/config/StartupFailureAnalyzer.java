package io.shardgate.config;

import io.shardgate.error.ShardgateException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/**
 * Reports a {@link ShardgateException} at startup by its message, without a stack trace. Such a failure is the
 * operator's to mend, as when the data folder belongs to another process.
 */
final class StartupFailureAnalyzer extends AbstractFailureAnalyzer<ShardgateException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, ShardgateException cause) {
        return new FailureAnalysis(cause.message(), null, cause);
    }
}
