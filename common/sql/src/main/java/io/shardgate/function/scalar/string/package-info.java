/** Functions that edit, search and encode strings, and that read JSON from them. */
@NullMarked
package io.shardgate.function.scalar.string;

import org.jspecify.annotations.NullMarked;
