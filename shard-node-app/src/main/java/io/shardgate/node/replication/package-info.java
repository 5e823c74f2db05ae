/** Keeps a shard's replicas in sync, by following the shard's log and copying parts and block IDs between them. */
@NullMarked
package io.shardgate.node.replication;

import org.jspecify.annotations.NullMarked;
