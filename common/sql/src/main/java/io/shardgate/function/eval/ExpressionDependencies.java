package io.shardgate.function.eval;

import java.util.Set;

/** What an expression's value depends on: its input columns in the order of first use, the clock and randomness. */
public record ExpressionDependencies(Set<String> inputs, boolean clock, boolean randomness) {}
