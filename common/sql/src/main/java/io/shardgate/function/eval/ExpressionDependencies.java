package io.shardgate.function.eval;

import java.util.Set;

/** What a formula's value depends on. */
public record ExpressionDependencies(Set<String> inputs, boolean clock, boolean randomness) {}
