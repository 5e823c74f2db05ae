/** How the table engines collapse rows that have the same sort key. */
@NullMarked
package io.shardgate.collapse;

import org.jspecify.annotations.NullMarked;
