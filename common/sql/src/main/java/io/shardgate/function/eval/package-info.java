/** The typed nodes that an expression is compiled into, and the registry in which scalar functions are defined. */
@NullMarked
package io.shardgate.function.eval;

import org.jspecify.annotations.NullMarked;
