/** How a packed range of records reaches the shards. Each back end has its own {@code RangeDelivery}. */
@NullMarked
package io.shardgate.gateway.kafka.delivery;

import org.jspecify.annotations.NullMarked;
