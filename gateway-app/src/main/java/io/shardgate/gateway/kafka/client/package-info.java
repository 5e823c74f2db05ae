/** Wraps Kafka's consumer, admin and producer clients. */
@NullMarked
package io.shardgate.gateway.kafka.client;

import org.jspecify.annotations.NullMarked;
