/** A table's columns, with their stable IDs and their defaults. */
@NullMarked
package io.shardgate.schema.column;

import org.jspecify.annotations.NullMarked;
