/** Stores the ranges of Kafka partitions in ClickHouse, under tokens that Kafka's commits have sealed. */
@NullMarked
package io.shardgate.gateway.clickhouse.kafka;

import org.jspecify.annotations.NullMarked;
