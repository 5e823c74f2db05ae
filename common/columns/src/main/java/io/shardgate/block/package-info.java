/** Blocks of rows, held as columns, and the operations that divide and recombine their rows. */
@NullMarked
package io.shardgate.block;

import org.jspecify.annotations.NullMarked;
