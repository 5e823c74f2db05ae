/** Catches producers' retries before their rows are sealed, because ClickHouse sees only the token of a whole batch. */
@NullMarked
package io.shardgate.gateway.clickhouse.dedup;

import org.jspecify.annotations.NullMarked;
