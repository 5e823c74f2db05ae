/** Merges small parts into larger ones and applies TTL, in the background and for {@code OPTIMIZE}. */
@NullMarked
package io.shardgate.node.merge;

import org.jspecify.annotations.NullMarked;
