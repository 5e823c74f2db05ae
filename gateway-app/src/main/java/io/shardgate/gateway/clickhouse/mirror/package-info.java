/** Follows the system tables of ClickHouse servers, and makes one topology and one schema of them. */
@NullMarked
package io.shardgate.gateway.clickhouse.mirror;

import org.jspecify.annotations.NullMarked;
