/**
 * Passes a query of the native protocol to a ClickHouse server's native port, and its answer back. HTTP would not do,
 * because its Native format has no totals, no progress and no header for an empty result.
 */
@NullMarked
package io.shardgate.gateway.clickhouse.proxy.relay;

import org.jspecify.annotations.NullMarked;
