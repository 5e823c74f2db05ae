/** The configuration of a Kafka source, and the memory that the sources may use. */
@NullMarked
package io.shardgate.gateway.kafka.source;

import org.jspecify.annotations.NullMarked;
