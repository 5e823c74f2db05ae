/** Checks the statements on whole partitions, and has every shard run them. */
@NullMarked
package io.shardgate.interpreter.partition;

import org.jspecify.annotations.NullMarked;
