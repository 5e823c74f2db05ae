/** The counters, warnings and pause reasons that Kafka sources report. */
@NullMarked
package io.shardgate.gateway.kafka.status;

import org.jspecify.annotations.NullMarked;
