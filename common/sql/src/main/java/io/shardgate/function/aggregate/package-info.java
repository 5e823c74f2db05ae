/**
 * Aggregate functions and their combinators: how a name and argument types resolve to a function. GROUP BY, merges,
 * {@code FINAL} and the scalar functions over states all start at {@code AggregateFunctions}.
 */
@NullMarked
package io.shardgate.function.aggregate;

import org.jspecify.annotations.NullMarked;
