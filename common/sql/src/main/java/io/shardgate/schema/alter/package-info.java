/** Dropping, renaming and redefining columns, and what a table's keys and expressions allow of that. */
@NullMarked
package io.shardgate.schema.alter;

import org.jspecify.annotations.NullMarked;
