/** The shards, their weights and their replicas, as a process sees them. */
@NullMarked
package io.shardgate.cluster;

import org.jspecify.annotations.NullMarked;
