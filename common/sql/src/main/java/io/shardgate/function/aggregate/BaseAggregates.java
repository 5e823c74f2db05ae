package io.shardgate.function.aggregate;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.aggregate.accumulator.AverageAccumulator;
import io.shardgate.function.aggregate.accumulator.CountAccumulator;
import io.shardgate.function.aggregate.accumulator.DistinctAccumulator;
import io.shardgate.function.aggregate.accumulator.FoldAccumulator;
import io.shardgate.function.aggregate.accumulator.FoldAccumulator.Operator;
import io.shardgate.function.aggregate.accumulator.GroupArrayAccumulator;
import io.shardgate.function.aggregate.accumulator.RealReader;
import io.shardgate.function.aggregate.accumulator.SingleValueAccumulator;
import io.shardgate.function.aggregate.accumulator.SingleValueAccumulator.Choice;
import io.shardgate.function.aggregate.accumulator.UniqAccumulator;
import io.shardgate.function.aggregate.accumulator.VarianceAccumulator;
import io.shardgate.function.aggregate.accumulator.WeightedAverageAccumulator;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The aggregate functions without combinators, by name. As for scalar functions, letter case is ignored. */
final class BaseAggregates {
    private static final int ANY = Integer.MAX_VALUE;
    private static final int DEFAULT_UP_TO = 5;
    private static final int MAX_UP_TO = 100;
    private static final Map<String, Entry> BY_NAME = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private record Entry(String canonicalName, Function<AggregateSignature, AggregateFunction> resolver) {}

    static {
        define(
                "count",
                0,
                1,
                call -> call.returning(SimpleType.UINT64, CountAccumulator::new)
                        .withStateForm("count")
                        .neverNull());
        define("sum", 1, 1, call -> fold(call, Operator.SUM, sumType(call)));
        define("sumWithOverflow", 1, 1, call -> fold(call, Operator.SUM, numberType(call)));
        define("groupBitAnd bit_and", 1, 1, call -> fold(call, Operator.AND, integerType(call)));
        define("groupBitOr bit_or", 1, 1, call -> fold(call, Operator.OR, integerType(call)));
        define("groupBitXor bit_xor", 1, 1, call -> fold(call, Operator.XOR, integerType(call)));
        define("avg", 1, 1, BaseAggregates::average);
        define("avgWeighted", 2, 2, BaseAggregates::weightedAverage);
        define("varPop var_pop", 1, 1, call -> variance(call, false, false));
        define("varSamp var_samp", 1, 1, call -> variance(call, true, false));
        define("stddevPop stddev_pop", 1, 1, call -> variance(call, false, true));
        define("stddevSamp stddev_samp", 1, 1, call -> variance(call, true, true));

        define("any any_value first_value", 1, 1, call -> oneRow(call, Choice.FIRST));
        define("anyLast last_value", 1, 1, call -> oneRow(call, Choice.LAST));
        defineSeeingNulls(
                "any_respect_nulls anyRespectNulls first_value_respect_nulls",
                call -> oneRow(call.requireParameters(0, 0).requireArguments(1, 1), Choice.FIRST));
        defineSeeingNulls(
                "anyLast_respect_nulls anyLastRespectNulls last_value_respect_nulls",
                call -> oneRow(call.requireParameters(0, 0).requireArguments(1, 1), Choice.LAST));
        define("min", 1, 1, call -> extreme(call, -1));
        define("max", 1, 1, call -> extreme(call, 1));
        define("argMin", 2, 2, call -> extreme(call, -1));
        define("argMax", 2, 2, call -> extreme(call, 1));

        define("uniq", 1, ANY, BaseAggregates::uniq);
        define("uniqHLL12", 1, ANY, BaseAggregates::uniq);
        // The parameter of these two is the precision of ClickHouse's sketch.
        defineParametric(
                "uniqCombined", call -> uniq(call.requireParameters(0, 1).requireArguments(1, ANY)));
        defineParametric(
                "uniqCombined64", call -> uniq(call.requireParameters(0, 1).requireArguments(1, ANY)));
        define("uniqExact", 1, ANY, call -> countDistinct(call, ANY));
        defineParametric("uniqUpTo", BaseAggregates::uniqUpTo);
        defineParametric("groupArray array_agg", call -> groupArray(call.requireParameters(0, 1), false));
        defineParametric("groupArrayLast", call -> groupArray(call.requireParameters(1, 1), true));
        defineParametric("groupUniqArray", BaseAggregates::groupUniqArray);

        QuantileAggregates.register(BaseAggregates::defineParametric);
        MapAggregates.register(BaseAggregates::defineParametric);
    }

    private BaseAggregates() {}

    static Set<String> names() {
        return Collections.unmodifiableSet(BY_NAME.keySet());
    }

    /** The first of the names under which a function is defined, or null if there is no such function. */
    static @Nullable String canonicalName(String name) {
        Entry entry = BY_NAME.get(name);
        return entry == null ? null : entry.canonicalName;
    }

    static Optional<AggregateFunction> resolve(AggregateSignature call) {
        return Optional.ofNullable(BY_NAME.get(call.name())).map(entry -> entry.resolver.apply(call));
    }

    /** @param names the function's name and then its aliases, separated by spaces */
    private static void define(
            String names,
            int minArguments,
            int maxArguments,
            Function<AggregateSignature, AggregateFunction> resolver) {
        defineParametric(
                names,
                call -> resolver.apply(call.requireParameters(0, 0).requireArguments(minArguments, maxArguments)));
    }

    private static void defineParametric(String names, Function<AggregateSignature, AggregateFunction> resolver) {
        defineSeeingNulls(names, call -> call.skippingNulls(resolver));
    }

    private static void defineSeeingNulls(String names, Function<AggregateSignature, AggregateFunction> resolver) {
        String[] spellings = names.split(" ", -1);
        for (String name : spellings) {
            BY_NAME.put(name, new Entry(spellings[0], resolver));
        }
    }

    private static AggregateFunction fold(AggregateSignature call, Operator operator, DataType result) {
        return call.returning(result, () -> new FoldAccumulator(operator, result));
    }

    private static AggregateFunction average(AggregateSignature call) {
        DataType sum = sumType(call);
        RealReader reader = RealReader.of(sum);
        return call.returning(SimpleType.FLOAT64, () -> new AverageAccumulator(sum, reader));
    }

    private static AggregateFunction weightedAverage(AggregateSignature call) {
        RealReader values = RealReader.of(numberType(call));
        RealReader weights = RealReader.of(call.require(1, SumTypeSelector::isSummable, "a number"));
        return call.returning(SimpleType.FLOAT64, () -> new WeightedAverageAccumulator(values, weights));
    }

    private static AggregateFunction variance(AggregateSignature call, boolean ofSample, boolean takesRoot) {
        RealReader reader = RealReader.of(numberType(call));
        return call.returning(SimpleType.FLOAT64, () -> new VarianceAccumulator(reader, ofSample, takesRoot));
    }

    private static AggregateFunction extreme(AggregateSignature call, int sign) {
        DataType key =
                call.require(call.arguments().size() - 1, ArgumentTypes::isOrdered, "of a type that has an order");
        return oneRow(call, Choice.extreme(key, sign));
    }

    private static AggregateFunction oneRow(AggregateSignature call, Choice choice) {
        return call.returning(call.argument(0), () -> new SingleValueAccumulator(call.arguments(), choice));
    }

    private static AggregateFunction uniq(AggregateSignature call) {
        return call.returning(
                        SimpleType.UINT64,
                        () -> new UniqAccumulator(call.arguments().size()))
                .neverNull();
    }

    private static AggregateFunction uniqUpTo(AggregateSignature call) {
        int most = call.requireParameters(0, 1).requireArguments(1, ANY).countParameter(DEFAULT_UP_TO);
        if (most > MAX_UP_TO) {
            throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception("uniqUpTo counts up to " + MAX_UP_TO + ", not " + most);
        }
        return countDistinct(call, most + 1);
    }

    private static AggregateFunction countDistinct(AggregateSignature call, int limit) {
        return call.returning(
                        SimpleType.UINT64,
                        () -> new DistinctAccumulator(new CountAccumulator(), call.arguments(), limit))
                .neverNull();
    }

    private static AggregateFunction groupArray(AggregateSignature call, boolean keepsLast) {
        DataType element = call.requireArguments(1, 1).argument(0);
        int limit = call.countParameter(GroupArrayAccumulator.NO_LIMIT);
        return call.returning(new ArrayType(element), () -> new GroupArrayAccumulator(element, limit, keepsLast));
    }

    private static AggregateFunction groupUniqArray(AggregateSignature call) {
        AggregateFunction all = groupArray(call.requireParameters(0, 1), false);
        int limit = call.countParameter(ANY);
        return all.wrapped(all.resultType(), nested -> new DistinctAccumulator(nested, call.arguments(), limit));
    }

    private static DataType sumType(AggregateSignature call) {
        return call.argument(0).accept(new SumTypeSelector()).orElseThrow(() -> call.illegalType(0, "a number"));
    }

    private static DataType numberType(AggregateSignature call) {
        DataType type = call.require(0, SumTypeSelector::isSummable, "a number");
        return type == SimpleType.BOOL ? SimpleType.UINT8 : type;
    }

    private static DataType integerType(AggregateSignature call) {
        call.require(
                0,
                type -> type.isInteger() || type == SimpleType.BOOL || type instanceof WideIntegerType,
                "an integer");
        return numberType(call);
    }
}
