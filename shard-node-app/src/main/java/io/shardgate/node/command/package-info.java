/** Executes an operator's statements on one replica. */
@NullMarked
package io.shardgate.node.command;

import org.jspecify.annotations.NullMarked;
