package io.shardgate.querylog;

/**
 * A running statement at one moment.
 *
 * @param processId is unique in the cluster, which a client's query ID need not be
 * @param elapsed in seconds
 */
public record ProcessInfo(
        String processId,
        String host,
        QueryOrigin origin,
        StatementDescription statement,
        double elapsed,
        boolean cancellable,
        boolean cancelled) {}
