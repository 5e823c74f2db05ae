/** Runs SQL statements, the same way at a gateway and at a node. */
@NullMarked
package io.shardgate.interpreter;

import org.jspecify.annotations.NullMarked;
