/** Functions that edit, search, split and encode strings. */
@NullMarked
package io.shardgate.function.scalar.string;

import org.jspecify.annotations.NullMarked;
