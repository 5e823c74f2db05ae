/** Decides what the gateway must do for each of ClickHouse's tables, and says so as a table of our own schema. */
@NullMarked
package io.shardgate.gateway.clickhouse.standin;

import org.jspecify.annotations.NullMarked;
