/** Deduplicates a retry across a change of the shard weights, by asking the shards that owned its rows before. */
@NullMarked
package io.shardgate.node.reweighting;

import org.jspecify.annotations.NullMarked;
