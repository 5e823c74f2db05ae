/** The reader and writer of Values, the format of an INSERT statement's own rows. */
@NullMarked
package io.shardgate.format.values;

import org.jspecify.annotations.NullMarked;
