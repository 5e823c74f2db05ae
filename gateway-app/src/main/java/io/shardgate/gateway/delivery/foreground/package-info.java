/** Delivery while the caller waits, with no queue: foreground inserts and the rows of Kafka records. */
@NullMarked
package io.shardgate.gateway.delivery.foreground;

import org.jspecify.annotations.NullMarked;
