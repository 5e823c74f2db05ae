/** The disk queues, which hold what has been acknowledged and not yet committed by its shard. */
@NullMarked
package io.shardgate.gateway.queue;

import org.jspecify.annotations.NullMarked;
