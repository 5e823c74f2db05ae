package io.shardgate.function.aggregate;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.aggregate.accumulator.ExactQuantileAccumulator;
import io.shardgate.function.aggregate.accumulator.QuantileAccumulator;
import io.shardgate.function.aggregate.accumulator.QuantileAccumulator.Rank;
import io.shardgate.function.aggregate.accumulator.QuantileLevels;
import io.shardgate.function.aggregate.accumulator.RealReader;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.SimpleType;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * The quantile functions. All but {@code quantileExact} share one bounded digest. They differ, as ClickHouse's do, in
 * how they round their input, which of the sorted numbers they pick, and their result's type.
 */
final class QuantileAggregates {
    private static final double MEDIAN = 0.5;
    private static final double MAX_TIMING = 30_000;
    private static final int BFLOAT16_BITS = 0xFFFF0000;

    private enum Variant {
        DEFAULT(""),
        EXACT("Exact"),
        TDIGEST("TDigest"),
        TDIGEST_WEIGHTED("TDigestWeighted"),
        TIMING("Timing"),
        TIMING_WEIGHTED("TimingWeighted"),
        BFLOAT16("BFloat16"),
        BFLOAT16_WEIGHTED("BFloat16Weighted"),
        /** Its first parameter is the accuracy of ClickHouse's sketch, and not a level. */
        DD("DD");

        private final String suffix;

        Variant(String suffix) {
            this.suffix = suffix;
        }
    }

    private QuantileAggregates() {}

    static void register(BiConsumer<String, Function<AggregateSignature, AggregateFunction>> define) {
        for (Variant variant : Variant.values()) {
            define.accept(
                    "quantile" + variant.suffix + " median" + variant.suffix, call -> resolve(call, variant, false));
            define.accept("quantiles" + variant.suffix, call -> resolve(call, variant, true));
        }
    }

    /** Parses a quantile's level. */
    static double level(String parameter) {
        double level = parameter.matches("([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)?")
                ? Double.parseDouble(parameter)
                : Double.NaN;
        if (level >= 0 && level <= 1) {
            return level;
        }
        throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception(
                "A quantile's level is one number from 0 to 1, not " + parameter);
    }

    private static AggregateFunction resolve(AggregateSignature call, Variant variant, boolean givesArray) {
        int firstLevel = variant == Variant.DD ? 1 : 0;
        int arguments = variant.suffix.endsWith("Weighted") ? 2 : 1;
        call.requireParameters(
                        givesArray ? firstLevel + 1 : firstLevel, givesArray ? Integer.MAX_VALUE : firstLevel + 1)
                .requireArguments(arguments, arguments);
        List<Double> given = call.parameters().stream()
                .map(QuantileAggregates::level)
                .skip(firstLevel)
                .toList();
        QuantileLevels levels = new QuantileLevels(given.isEmpty() ? List.of(MEDIAN) : given, givesArray);
        DataType type = call.require(
                0,
                each -> SumTypeSelector.isSummable(each) || TypeTraits.isTemporal(each),
                "a number, a date or a time");
        // The levels are only needed for the result, so a state can be read at any others.
        String stateForm = call.named("quantile" + variant.suffix)
                .withParameters(List.of())
                .stateForm();
        if (variant == Variant.EXACT) {
            return call.returning(levels.resultType(type), () -> new ExactQuantileAccumulator(type, levels))
                    .withStateForm(stateForm);
        }
        QuantileAccumulator.Method method = method(call, variant, levels);
        return call.returning(levels.resultType(method.type()), () -> new QuantileAccumulator(method))
                .withStateForm(stateForm);
    }

    private static QuantileAccumulator.Method method(AggregateSignature call, Variant variant, QuantileLevels levels) {
        DataType type = call.argument(0);
        boolean keepsType = TypeTraits.isTemporal(type) || (variant == Variant.DEFAULT && type instanceof DecimalType);
        RealReader values = keepsType ? RealReader.unscaled(type) : RealReader.of(type);
        RealReader weights =
                call.arguments().size() == 1 ? null : RealReader.of(call.require(1, DataType::isInteger, "an integer"));
        DataType single = keepsType ? type : SimpleType.FLOAT32;
        DataType wide = keepsType ? type : SimpleType.FLOAT64;
        return switch (variant) {
            case DEFAULT, EXACT -> new QuantileAccumulator.Method(values, weights, Rank.INTERPOLATED, wide, levels);
            case DD -> new QuantileAccumulator.Method(values, weights, Rank.LOWER, wide, levels);
            case TDIGEST, TDIGEST_WEIGHTED ->
                new QuantileAccumulator.Method(values, weights, Rank.REACHING, single, levels);
            case TIMING, TIMING_WEIGHTED ->
                new QuantileAccumulator.Method(
                        (column, row) -> asTiming(values.read(column, row)), weights, Rank.EXCEEDING, single, levels);
            case BFLOAT16, BFLOAT16_WEIGHTED ->
                new QuantileAccumulator.Method(
                        (column, row) -> asBFloat16(values.read(column, row)), weights, Rank.REACHING, wide, levels);
        };
    }

    /** A negative duration becomes NaN, which no quantile counts. */
    private static double asTiming(double milliseconds) {
        return milliseconds < 0 ? Double.NaN : Math.min(Math.floor(milliseconds), MAX_TIMING);
    }

    private static double asBFloat16(double value) {
        return Float.intBitsToFloat(Float.floatToIntBits((float) value) & BFLOAT16_BITS);
    }
}
