package io.shardgate.config;

import io.shardgate.error.ShardgateException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Reports a refusal to start, such as over a foreign data folder, as its message instead of a stack trace. */
final class StartupFailureAnalyzer extends AbstractFailureAnalyzer<ShardgateException> {
    @Override
    protected FailureAnalysis analyze(Throwable failure, ShardgateException cause) {
        return new FailureAnalysis(cause.message(), null, cause);
    }
}
