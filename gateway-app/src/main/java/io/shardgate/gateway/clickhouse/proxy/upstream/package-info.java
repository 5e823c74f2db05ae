/** Sends a caller's request to one of the ClickHouse servers. */
@NullMarked
package io.shardgate.gateway.clickhouse.proxy.upstream;

import org.jspecify.annotations.NullMarked;
