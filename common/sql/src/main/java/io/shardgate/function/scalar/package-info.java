/** ClickHouse's scalar functions, with its result types and values. Most are in the subpackages, by subject. */
@NullMarked
package io.shardgate.function.scalar;

import org.jspecify.annotations.NullMarked;
