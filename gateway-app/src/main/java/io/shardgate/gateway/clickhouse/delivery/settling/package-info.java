/** Sends an insert under a token, and sends it again only while ClickHouse's dedup windows provably cover it. */
@NullMarked
package io.shardgate.gateway.clickhouse.delivery.settling;

import org.jspecify.annotations.NullMarked;
