/** The functions that convert a value to another type. */
@NullMarked
package io.shardgate.function.scalar.conversion;

import org.jspecify.annotations.NullMarked;
