/** The part files on this node's disk: writing and verifying them, tracking which are here, and deleting dead ones. */
@NullMarked
package io.shardgate.node.part;

import org.jspecify.annotations.NullMarked;
