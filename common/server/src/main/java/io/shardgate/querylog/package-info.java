/**
 * What clients do: a statement is in the {@link io.shardgate.querylog.ProcessList} while it runs, and goes to the
 * {@link io.shardgate.querylog.QueryLog} when it ends.
 */
@NullMarked
package io.shardgate.querylog;

import org.jspecify.annotations.NullMarked;
