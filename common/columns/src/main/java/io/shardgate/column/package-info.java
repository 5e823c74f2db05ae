/** The values of one column in primitive arrays. A column knows its layout but not its type. */
@NullMarked
package io.shardgate.column;

import org.jspecify.annotations.NullMarked;
