/** Comparisons, IN, logical operators, conditionals and the functions that handle NULL. */
@NullMarked
package io.shardgate.function.scalar.logic;

import org.jspecify.annotations.NullMarked;
