/** Stores each piece once in ClickHouse: seals pieces into inserts, sends those until they are settled, and holds the rest. */
@NullMarked
package io.shardgate.gateway.clickhouse.delivery;

import org.jspecify.annotations.NullMarked;
