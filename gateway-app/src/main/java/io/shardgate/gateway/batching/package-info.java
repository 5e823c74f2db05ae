/** How pieces are grouped into one request to a shard, and inserts into one commit. */
@NullMarked
package io.shardgate.gateway.batching;

import org.jspecify.annotations.NullMarked;
