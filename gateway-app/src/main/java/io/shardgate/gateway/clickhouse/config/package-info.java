/** The properties and Spring beans of the back end whose shards are ClickHouse servers. */
@NullMarked
package io.shardgate.gateway.clickhouse.config;

import org.jspecify.annotations.NullMarked;
