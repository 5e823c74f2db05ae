/** What casts and functions share: loops over columns, number and calendar arithmetic, and errors that name a row. */
@NullMarked
package io.shardgate.function.kernel;

import org.jspecify.annotations.NullMarked;
