package io.shardgate.function.scalar.logic;

/** The comparison operators, each with the results of a {@link ValueComparator} for which it holds. */
enum Comparison {
    EQUALS("equals"),
    NOT_EQUALS("notEquals"),
    LESS("less"),
    LESS_OR_EQUALS("lessOrEquals"),
    GREATER("greater"),
    GREATER_OR_EQUALS("greaterOrEquals");

    private final String function;

    Comparison(String function) {
        this.function = function;
    }

    String function() {
        return function;
    }

    boolean holds(int order) {
        return switch (this) {
            case EQUALS -> order == 0;
            case NOT_EQUALS -> order != 0;
            case LESS -> order < 0;
            case LESS_OR_EQUALS -> order <= 0;
            case GREATER -> order == 1;
            case GREATER_OR_EQUALS -> order == 0 || order == 1;
        };
    }

    /** Returns the operator that gives the same result when the operands change sides. */
    Comparison mirrored() {
        return switch (this) {
            case EQUALS, NOT_EQUALS -> this;
            case LESS -> GREATER;
            case LESS_OR_EQUALS -> GREATER_OR_EQUALS;
            case GREATER -> LESS;
            case GREATER_OR_EQUALS -> LESS_OR_EQUALS;
        };
    }
}
