/** Decides under which ClickHouse account a statement runs, and who may insert. */
@NullMarked
package io.shardgate.gateway.clickhouse.proxy.access;

import org.jspecify.annotations.NullMarked;
