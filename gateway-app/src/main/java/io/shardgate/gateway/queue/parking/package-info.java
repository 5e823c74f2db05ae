/** The files of pieces that cannot be delivered, because their shard refuses them or their record is damaged. */
@NullMarked
package io.shardgate.gateway.queue.parking;

import org.jspecify.annotations.NullMarked;
