/** The files in which a gateway keeps what it has sent to ClickHouse: marks, the unsettled seal, and held seals. */
@NullMarked
package io.shardgate.gateway.clickhouse.delivery.seal;

import org.jspecify.annotations.NullMarked;
