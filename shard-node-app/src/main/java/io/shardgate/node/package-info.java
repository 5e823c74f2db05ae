/** A shard node, which is one replica of a shard. It deduplicates rows, stores them in parts and replicates those. */
@NullMarked
package io.shardgate.node;

import org.jspecify.annotations.NullMarked;
