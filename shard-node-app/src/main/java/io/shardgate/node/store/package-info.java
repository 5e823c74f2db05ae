/** A table store, which joins a commit log with its state and its part files, and the jobs that maintain it. */
@NullMarked
package io.shardgate.node.store;

import org.jspecify.annotations.NullMarked;
