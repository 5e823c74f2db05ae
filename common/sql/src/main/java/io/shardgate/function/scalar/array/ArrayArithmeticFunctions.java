package io.shardgate.function.scalar.array;

import static io.shardgate.function.eval.FunctionRegistry.ANY;
import static io.shardgate.type.SimpleType.FLOAT64;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DecimalType;
import io.shardgate.type.WideIntegerType;
import java.util.function.LongBinaryOperator;
import java.util.function.UnaryOperator;

/** The functions that add, multiply and subtract the numbers of an array. Integers wrap around, as in ClickHouse. */
public final class ArrayArithmeticFunctions {
    private static final int DECIMAL128_DIGITS = 38;
    private static final int DECIMAL256_DIGITS = 76;

    private ArrayArithmeticFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.higherOrder("arraySum", 1, ANY, arguments -> {
            ExpressionNode array = summands(arguments);
            DataType type = ArrayNodes.elementType(array);
            return array.transform(type, column -> sums(type, (ListColumn) column));
        });
        registry.higherOrder("arrayAvg", 1, ANY, arguments -> average(summands(arguments)));
        registry.higherOrder("arrayProduct", 1, ANY, arguments -> product(summands(arguments)));
        registry.higherOrder("arrayCumSum", 1, ANY, arguments -> runningSums(summands(arguments), false));
        registry.higherOrder("arrayCumSumNonNegative", 1, ANY, arguments -> runningSums(summands(arguments), true));
        registry.higherOrder("arrayDifference", 1, ANY, ArrayArithmeticFunctions::differences);
    }

    /** Builds the arrays of the numbers to add, in the type of their sum. */
    private static ExpressionNode summands(FunctionArguments arguments) {
        ElementLambda lambda = ElementLambda.optional(arguments);
        DataType type = lambda.resultType();
        if (type instanceof DecimalType decimal) {
            return lambda.results().cast(new ArrayType(widened(decimal)));
        } else if (type instanceof WideIntegerType) {
            return lambda.results();
        } else if (!TypeTraits.isNumber(type)) {
            throw lambda.illegalResult("a number");
        }
        // Whatever its width, a number is already held as the widest of its kind.
        return lambda.results()
                .reinterpretAs(new ArrayType(
                        TypeTraits.isFloat(type) ? FLOAT64 : NumericValues.integer(Long.BYTES, type, type)));
    }

    private static DecimalType widened(DecimalType type) {
        return new DecimalType(
                type.precision() > DECIMAL128_DIGITS ? DECIMAL256_DIGITS : DECIMAL128_DIGITS, type.scale());
    }

    private static Column sums(DataType type, ListColumn lists) {
        Column sums = type.newColumn();
        RunningSum sum = RunningSum.of(type);
        for (int row = 0; row < lists.size(); row++) {
            sum.clear();
            for (int at = lists.start(row); at < lists.end(row); at++) {
                sum.add(lists.child(0), at, row);
            }
            sum.appendTo(sums);
        }
        return sums;
    }

    private static ExpressionNode runningSums(ExpressionNode array, boolean restartsBelowZero) {
        DataType type = ArrayNodes.elementType(array);
        return array.transform(array.type(), column -> {
            ListColumn lists = (ListColumn) column;
            Column sums = type.newColumn();
            RunningSum sum = RunningSum.of(type);
            for (int row = 0; row < lists.size(); row++) {
                sum.clear();
                for (int at = lists.start(row); at < lists.end(row); at++) {
                    sum.add(lists.child(0), at, row);
                    if (restartsBelowZero && sum.isNegative()) {
                        sum.clear();
                    }
                    sum.appendTo(sums);
                }
            }
            return ArrayNodes.withElements(lists, sums);
        });
    }

    /** ClickHouse divides a sum of decimals as a decimal, so the average has no more places than they have. */
    private static ExpressionNode average(ExpressionNode array) {
        DataType type = ArrayNodes.elementType(array);
        UnaryOperator<Column> toFloats = CastMode.EXPLICIT.converter(unscaled(type), FLOAT64);
        double unit = Math.pow(10, TypeTraits.scale(type));
        return array.transform(FLOAT64, column -> {
            ListColumn lists = (ListColumn) column;
            LongColumn sums = (LongColumn) toFloats.apply(sums(type, lists));
            return ColumnLoops.longs(FLOAT64, lists.size(), row -> {
                double average = sums.getDouble(row) / Math.max(1, ArrayNodes.length(lists, row));
                return NumericValues.toBits(
                        type instanceof DecimalType ? NumericValues.truncate(average) / unit + 0.0 : average);
            });
        });
    }

    /** The product of no numbers is 0 in ClickHouse. */
    private static ExpressionNode product(ExpressionNode array) {
        DataType type = ArrayNodes.elementType(array);
        if (type.isInteger()) {
            return product(array, type, (a, b) -> a * b).cast(FLOAT64);
        }
        ExpressionNode factors =
                array.reinterpretAs(new ArrayType(unscaled(type))).cast(new ArrayType(FLOAT64));
        ExpressionNode product = product(
                factors,
                FLOAT64,
                (a, b) -> NumericValues.toBits(NumericValues.toDouble(a) * NumericValues.toDouble(b)));
        int scale = TypeTraits.scale(type);
        return scale == 0
                ? product
                : product.zipDoubles(
                        ArrayAndMapFunctions.length(array),
                        (digits, count) -> digits / Math.pow(10, scale * count) + 0.0);
    }

    private static ExpressionNode product(ExpressionNode array, DataType type, LongBinaryOperator multiply) {
        return array.transform(type, column -> {
            ListColumn lists = (ListColumn) column;
            LongColumn factors = (LongColumn) lists.child(0);
            return ColumnLoops.longs(type, lists.size(), row -> {
                long product = 0;
                for (int at = lists.start(row); at < lists.end(row); at++) {
                    product = at == lists.start(row) ? factors.get(at) : multiply.applyAsLong(product, factors.get(at));
                }
                return product;
            });
        });
    }

    /** Returns the integer type that holds the digits of a wide decimal. Other types are unchanged. */
    private static DataType unscaled(DataType type) {
        if (type instanceof DecimalType decimal) {
            return decimal.precision() > DECIMAL128_DIGITS ? WideIntegerType.INT256 : WideIntegerType.INT128;
        }
        return type;
    }

    private static ExpressionNode differences(FunctionArguments arguments) {
        ElementLambda lambda = ElementLambda.optional(arguments);
        DataType type = lambda.resultType();
        ExpressionNode array = lambda.results();
        if (type instanceof DecimalType || type instanceof DateTime64Type) {
            DecimalType decimal = type instanceof DecimalType same ? same : new DecimalType(18, TypeTraits.scale(type));
            DataType result = new ArrayType(decimal);
            return differences(array.reinterpretAs(result).cast(new ArrayType(widened(decimal))), widened(decimal))
                    .castExactly(result);
        } else if (type instanceof WideIntegerType wide) {
            return differences(
                    array,
                    wide.width() == WideIntegerType.INT128.width() ? WideIntegerType.INT128 : WideIntegerType.INT256);
        } else if (!TypeTraits.isNumber(type) && !TypeTraits.isTemporal(type)) {
            throw lambda.illegalResult("a number, a date or a time");
        }
        return differences(
                array, TypeTraits.isFloat(type) ? FLOAT64 : NumericValues.signed(2 * NumericValues.width(type)));
    }

    /** The array's elements must be held as those of the given type are. */
    private static ExpressionNode differences(ExpressionNode array, DataType type) {
        return array.transform(new ArrayType(type), column -> {
            ListColumn lists = (ListColumn) column;
            Column differences = type.newColumn();
            RunningSum difference = RunningSum.of(type);
            for (int row = 0; row < lists.size(); row++) {
                for (int at = lists.start(row); at < lists.end(row); at++) {
                    difference.clear();
                    if (at > lists.start(row)) {
                        difference.add(lists.child(0), at - 1, row);
                        difference.negate();
                        difference.add(lists.child(0), at, row);
                    }
                    difference.appendTo(differences);
                }
            }
            return ArrayNodes.withElements(lists, differences);
        });
    }
}
