package io.shardgate.function.scalar.arithmetic;

import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT8;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.scalar.logic.ConditionalFunctions;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.DoubleUnaryOperator;

/** The mathematical functions of floats. */
public final class MathFunctions {
    private MathFunctions() {}

    public static void register(FunctionRegistry registry) {
        // StrictMath gives the same result on every machine, so every node computes the same key from the same row.
        floatFunction(registry, "sqrt", StrictMath::sqrt);
        floatFunction(registry, "cbrt", StrictMath::cbrt);
        floatFunction(registry, "exp", StrictMath::exp);
        floatFunction(registry, "exp2", x -> StrictMath.pow(2, x));
        floatFunction(registry, "exp10", x -> StrictMath.pow(10, x));
        floatFunction(registry, "log ln", StrictMath::log);
        floatFunction(registry, "log2", MathFunctions::log2);
        floatFunction(registry, "log10", StrictMath::log10);
        floatFunction(registry, "sin", StrictMath::sin);
        floatFunction(registry, "cos", StrictMath::cos);
        floatFunction(registry, "tan", StrictMath::tan);
        registry.strict(
                "pow power", 2, 2, arguments -> arguments.number(0).zipDoubles(arguments.number(1), StrictMath::pow));
        registry.strict("pi", 0, 0, arguments -> ExpressionNode.constant(FLOAT64, NumericValues.toBits(Math.PI)));
        registry.strict(
                "sign",
                1,
                1,
                arguments -> arguments
                        .number(0)
                        .mapDoubles(x -> x < 0 ? -1 : x == 0 ? 0 : 1)
                        .cast(INT8));
        registry.strict(
                "ifNotFinite",
                2,
                2,
                arguments -> ConditionalFunctions.choose(List.of(
                        arguments
                                .number(0)
                                .cast(FLOAT64)
                                .map(UINT8, bits -> Double.isFinite(NumericValues.toDouble(bits)) ? 1 : 0),
                        arguments.get(0),
                        arguments.number(1))));
        floatPredicate(registry, "isNaN", Double::isNaN);
        floatPredicate(registry, "isFinite", Double::isFinite);
        floatPredicate(registry, "isInfinite", Double::isInfinite);
    }

    private static void floatFunction(FunctionRegistry registry, String names, DoubleUnaryOperator function) {
        registry.strict(names, 1, 1, arguments -> arguments.number(0).mapDoubles(function));
    }

    private static void floatPredicate(FunctionRegistry registry, String name, DoublePredicate test) {
        registry.strict(
                name,
                1,
                1,
                arguments -> arguments
                        .number(0)
                        .cast(FLOAT64)
                        .map(UINT8, bits -> test.test(NumericValues.toDouble(bits)) ? 1 : 0));
    }

    /** The result is exact for powers of two, so that {@code floor(log2(x))} puts each in the right bucket. */
    private static double log2(double x) {
        int exponent = Math.getExponent(x);
        return exponent + StrictMath.log(Math.scalb(x, -exponent)) / StrictMath.log(2);
    }
}
