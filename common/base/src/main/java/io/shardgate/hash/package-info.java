/** Hash functions over bytes that give the same values as ClickHouse's. */
@NullMarked
package io.shardgate.hash;

import org.jspecify.annotations.NullMarked;
