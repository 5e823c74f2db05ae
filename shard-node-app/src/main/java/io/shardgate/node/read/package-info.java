/** Serves queries from this replica's parts, and describes the replica in system tables. */
@NullMarked
package io.shardgate.node.read;

import org.jspecify.annotations.NullMarked;
