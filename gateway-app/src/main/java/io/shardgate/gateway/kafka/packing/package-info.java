/** Parses Kafka records and routes their rows into pieces. */
@NullMarked
package io.shardgate.gateway.kafka.packing;

import org.jspecify.annotations.NullMarked;
