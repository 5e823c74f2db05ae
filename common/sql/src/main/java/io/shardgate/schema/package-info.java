/** Databases, tables and views: what they are, and how they are stored. */
@NullMarked
package io.shardgate.schema;

import org.jspecify.annotations.NullMarked;
