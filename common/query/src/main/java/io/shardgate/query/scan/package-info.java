/** Plans and runs the reading of a table's parts, with and without {@code FINAL}. */
@NullMarked
package io.shardgate.query.scan;

import org.jspecify.annotations.NullMarked;
