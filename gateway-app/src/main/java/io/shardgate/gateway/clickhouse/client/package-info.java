/** Calls to ClickHouse's HTTP interface under the delivery account. */
@NullMarked
package io.shardgate.gateway.clickhouse.client;

import org.jspecify.annotations.NullMarked;
