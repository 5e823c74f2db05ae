/** What the gateway reports about ClickHouse's tables and about the rows that it sends there. */
@NullMarked
package io.shardgate.gateway.clickhouse.monitoring;

import org.jspecify.annotations.NullMarked;
