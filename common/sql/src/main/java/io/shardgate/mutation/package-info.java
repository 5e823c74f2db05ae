/** What a mutation does to a table's rows: its commands are checked, compiled and applied to blocks here. */
@NullMarked
package io.shardgate.mutation;

import org.jspecify.annotations.NullMarked;
