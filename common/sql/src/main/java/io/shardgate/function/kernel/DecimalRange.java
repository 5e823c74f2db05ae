package io.shardgate.function.kernel;

import io.shardgate.type.DecimalType;

/** The unscaled values that a decimal of any width can hold. It is thread-safe. */
public final class DecimalRange {
    private final WideNumber above;
    private final WideNumber below;

    public DecimalRange(DecimalType type) {
        above = new WideNumber().set(1).scaleUp(type.precision());
        below = new WideNumber().set(above).negate();
    }

    /** Throws {@link ArithmeticException} if the value has too many digits. */
    public WideNumber require(WideNumber unscaled) {
        NumericValues.requireFits(unscaled.compareWith(below) > 0 && unscaled.compareWith(above) < 0);
        return unscaled;
    }
}
