/** Functions of arrays and maps. */
@NullMarked
package io.shardgate.function.scalar.array;

import org.jspecify.annotations.NullMarked;
