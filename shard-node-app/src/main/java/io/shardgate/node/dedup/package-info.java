/** Deduplication: which block IDs a table still remembers, and whether a block is a retry. */
@NullMarked
package io.shardgate.node.dedup;

import org.jspecify.annotations.NullMarked;
