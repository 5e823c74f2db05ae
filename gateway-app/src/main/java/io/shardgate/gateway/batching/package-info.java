/** How pieces are grouped into one request to a shard. */
@NullMarked
package io.shardgate.gateway.batching;

import org.jspecify.annotations.NullMarked;
