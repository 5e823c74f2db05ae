package io.shardgate.function.aggregate;

import io.shardgate.function.aggregate.accumulator.CombinatorAccumulators;
import io.shardgate.function.aggregate.accumulator.DistinctAccumulator;
import io.shardgate.function.aggregate.accumulator.StateAccumulators;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A suffix that makes a new aggregate function of any other. The last suffix of a name is applied last. */
enum Combinator {
    // SimpleState also ends in State, so it must be tried first.
    SIMPLE_STATE("SimpleState"),
    STATE("State"),
    MERGE("Merge"),
    IF("If"),
    ARRAY("Array"),
    MAP("Map"),
    DISTINCT("Distinct"),
    OR_NULL("OrNull"),
    OR_DEFAULT("OrDefault");

    private final String suffix;

    Combinator(String suffix) {
        this.suffix = suffix;
    }

    static Optional<Combinator> endingOf(String name) {
        return Stream.of(values())
                .filter(combinator -> name.endsWith(combinator.suffix))
                .findFirst();
    }

    String suffix() {
        return suffix;
    }

    String removeFrom(String name) {
        return name.substring(0, name.length() - suffix.length());
    }

    /** Resolves a call whose name ends in this suffix. */
    AggregateFunction resolve(AggregateSignature call) {
        Function<AggregateSignature, AggregateFunction> nested =
                changed -> AggregateFunctions.resolve(changed.named(removeFrom(call.name())));
        AggregateFunction function = switch (this) {
            case SIMPLE_STATE -> {
                SimpleAggregates.checkAllowed(removeFrom(call.name()));
                yield nested.apply(call);
            }
            case STATE -> state(nested.apply(call));
            case MERGE -> merge(call, nested);
            case IF -> filtered(call, nested);
            case ARRAY -> overElements(call, nested);
            case MAP -> MapAggregates.overMap(call, nested);
            case DISTINCT ->
                call.name().equals("countDistinct")
                        ? AggregateFunctions.resolve(call.named("uniqExact"))
                        : call.requireArguments(1, Integer.MAX_VALUE)
                                .skippingNulls(plain -> distinct(plain, nested.apply(plain)));
            case OR_NULL, OR_DEFAULT -> {
                AggregateFunction plain = nested.apply(call);
                yield (this == OR_NULL ? plain.orNull() : plain.orDefault(plain.resultType()))
                        .withStateForm(plain.stateForm() + suffix);
            }
        };
        // A merge has the state of the function whose states it takes, so -MergeState gives their type again.
        return this == MERGE ? function : function.withStateType(call.stateType());
    }

    private static AggregateFunction state(AggregateFunction nested) {
        return nested.wrapped(nested.stateType(), StateAccumulators::givingState);
    }

    private static AggregateFunction merge(
            AggregateSignature call, Function<AggregateSignature, AggregateFunction> nested) {
        AggregateFunctionType states = (AggregateFunctionType)
                call.requireArguments(1, 1).require(0, AggregateFunctionType.class::isInstance, "an AggregateFunction");
        AggregateFunction function = nested.apply(call.over(
                AggregateSignature.of(states.function(), states.arguments()).arguments()));
        if (!function.stateForm().equals(AggregateFunctions.of(states).stateForm())) {
            throw call.illegalType(0, "a state of " + function.stateType().function());
        }
        String subject = "A value of " + states;
        return function.wrapped(
                function.resultType(), accumulator -> StateAccumulators.takingStates(accumulator, subject));
    }

    private static AggregateFunction filtered(
            AggregateSignature call, Function<AggregateSignature, AggregateFunction> nested) {
        int last = call.requireArguments(1, Integer.MAX_VALUE).arguments().size() - 1;
        DataType condition = call.argument(last).baseType();
        boolean isFloat = TypeTraits.isFloat(condition);
        if (!condition.isInteger() && !isFloat && condition != SimpleType.BOOL && condition != SimpleType.NOTHING) {
            throw call.illegalType(last, "a condition");
        }
        AggregateSignature values = call.over(call.arguments().subList(0, last));
        // In ClickHouse, the state that -StateIf gives is for arguments without Nullable.
        boolean givesState = endingOf(IF.removeFrom(call.name())).equals(Optional.of(STATE));
        AggregateFunction function = givesState ? values.skippingNulls(nested) : nested.apply(values);
        return function.wrapped(
                function.resultType(), accumulator -> CombinatorAccumulators.filtered(accumulator, last, isFloat));
    }

    private static AggregateFunction overElements(
            AggregateSignature call, Function<AggregateSignature, AggregateFunction> nested) {
        int count = call.requireArguments(1, Integer.MAX_VALUE).arguments().size();
        AggregateFunction function = nested.apply(call.over(IntStream.range(0, count)
                .mapToObj(i -> ((ArrayType) call.require(i, ArrayType.class::isInstance, "an array")).element())
                .toList()));
        return function.wrapped(
                function.resultType(), accumulator -> CombinatorAccumulators.overElements(accumulator, count));
    }

    private static AggregateFunction distinct(AggregateSignature call, AggregateFunction nested) {
        return nested.wrapped(
                        nested.resultType(),
                        accumulator -> new DistinctAccumulator(accumulator, call.arguments(), Integer.MAX_VALUE))
                .withStateForm(call.named("Distinct").withParameters(List.of()).stateForm() + nested.stateForm());
    }
}
