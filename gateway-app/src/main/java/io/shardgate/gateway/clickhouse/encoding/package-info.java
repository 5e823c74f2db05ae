/** Turns pieces into one insert that ClickHouse stores as one block, under one token. */
@NullMarked
package io.shardgate.gateway.clickhouse.encoding;

import org.jspecify.annotations.NullMarked;
