/** The reader of LineAsString, in which each line is one string. */
@NullMarked
package io.shardgate.format.line;

import org.jspecify.annotations.NullMarked;
