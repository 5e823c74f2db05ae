/** The writer of PrettyCompact, a table for a terminal. */
@NullMarked
package io.shardgate.format.pretty;

import org.jspecify.annotations.NullMarked;
