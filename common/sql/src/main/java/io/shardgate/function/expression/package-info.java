/** Compiles an SQL expression against its input columns, and evaluates it on blocks. */
@NullMarked
package io.shardgate.function.expression;

import org.jspecify.annotations.NullMarked;
