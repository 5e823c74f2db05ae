/** Decides which parts cannot hold a row that meets a condition, from their partitions and their columns' bounds. */
@NullMarked
package io.shardgate.query.prune;

import org.jspecify.annotations.NullMarked;
