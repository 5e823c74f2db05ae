/** Where a block gets the token from which a shard derives its block IDs. */
@NullMarked
package io.shardgate.insert.blockid;

import org.jspecify.annotations.NullMarked;
