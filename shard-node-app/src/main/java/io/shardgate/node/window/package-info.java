/** Dedup windows: which block IDs still count, and what they say of a piece. */
@NullMarked
package io.shardgate.node.window;

import org.jspecify.annotations.NullMarked;
