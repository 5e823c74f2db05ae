/** What ClickHouse's system tables say about a server and its tables, and the interface through which others ask. */
@NullMarked
package io.shardgate.gateway.clickhouse.catalog;

import org.jspecify.annotations.NullMarked;
