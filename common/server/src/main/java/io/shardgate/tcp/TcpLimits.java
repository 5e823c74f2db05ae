package io.shardgate.tcp;

import java.time.Duration;

/**
 * What one process allows the clients of the native protocol.
 *
 * @param queries how many may be under way, from their first byte to their answer's last
 * @param bodyBytes the limit on a query's text, and on its blocks after decompression
 * @param helloTimeout the time from connecting to the end of the Hello
 * @param stallTimeout how long a client may neither send nor read in the middle of a query
 * @param idleTimeout how long it may be silent between queries
 */
public record TcpLimits(
        int connections,
        int queries,
        long bodyBytes,
        Duration helloTimeout,
        Duration stallTimeout,
        Duration idleTimeout) {}
