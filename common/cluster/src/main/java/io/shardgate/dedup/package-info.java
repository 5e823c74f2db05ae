/** Block IDs, and the index that keeps them on disk for nodes and gateways. */
@NullMarked
package io.shardgate.dedup;

import org.jspecify.annotations.NullMarked;
