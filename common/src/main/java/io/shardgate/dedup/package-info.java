/** Block IDs on disk, for nodes and gateways. */
@NullMarked
package io.shardgate.dedup;

import org.jspecify.annotations.NullMarked;
