/** Sorting and comparing rows by a table's sort key. */
@NullMarked
package io.shardgate.sort;

import org.jspecify.annotations.NullMarked;
