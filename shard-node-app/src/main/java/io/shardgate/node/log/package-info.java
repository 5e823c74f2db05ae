/** Commit logs of opaque entries, kept in ZooKeeper or in the node's catalog, and the snapshots that compact them. */
@NullMarked
package io.shardgate.node.log;

import org.jspecify.annotations.NullMarked;
