/** Drops, detaches, attaches, copies and moves whole partitions on one shard, and adopts files as parts of a table. */
@NullMarked
package io.shardgate.node.partition;

import org.jspecify.annotations.NullMarked;
