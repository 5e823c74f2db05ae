/** The SQL hash functions. Sharding keys are made of them, so each matches ClickHouse's bit for bit. */
@NullMarked
package io.shardgate.function.scalar.hashing;

import org.jspecify.annotations.NullMarked;
