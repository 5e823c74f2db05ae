/** Background jobs, deadlines, the clock, and the memory budget that requests share. */
@NullMarked
package io.shardgate.concurrent;

import org.jspecify.annotations.NullMarked;
