/** Converts columns between types, and finds the common type of several. */
@NullMarked
package io.shardgate.function.cast;

import org.jspecify.annotations.NullMarked;
