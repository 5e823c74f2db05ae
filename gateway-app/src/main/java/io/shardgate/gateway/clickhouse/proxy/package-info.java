/** Streams statements to ClickHouse and back. Only inserts with data and the statements about the queue stay here. */
@NullMarked
package io.shardgate.gateway.clickhouse.proxy;

import org.jspecify.annotations.NullMarked;
