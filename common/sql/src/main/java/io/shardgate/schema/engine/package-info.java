/** A table's engine, and the keys that partition and sort its rows. */
@NullMarked
package io.shardgate.schema.engine;

import org.jspecify.annotations.NullMarked;
