package io.shardgate.function.aggregate;

import io.shardgate.error.ErrorCode;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds aggregate functions. A function is written as its name, any combinators, and then its parameters, such as
 * {@code quantileIfState(0.9)}.
 */
public final class AggregateFunctions {
    /** This bounds the number of combinators, each of which takes a level of the stack. */
    private static final int MAX_NAME_LENGTH = 100;

    private AggregateFunctions() {}

    /** Every name and alias, without combinators. */
    public static Set<String> names() {
        return BaseAggregates.names();
    }

    public static List<String> combinators() {
        return Stream.of(Combinator.values()).map(Combinator::suffix).toList();
    }

    public static boolean exists(String function) {
        return canonicalName(AggregateSignature.of(function, List.of()).name()) != null;
    }

    /** Spells a function as ClickHouse does in a type's name, without aliases. An unknown function is left as it is. */
    public static String canonical(String function) {
        AggregateSignature call = AggregateSignature.of(function, List.of());
        String name = canonicalName(call.name());
        return name == null ? function : call.named(name).function();
    }

    public static AggregateFunction resolve(String function, List<DataType> arguments) {
        return resolve(function, arguments, "");
    }

    /** Resolves a function with further combinators. */
    public static AggregateFunction resolve(String function, List<DataType> arguments, String suffix) {
        if (!exists(function)) {
            throw ErrorCode.UNKNOWN_AGGREGATE_FUNCTION.exception("The aggregate function " + function
                    + " is unknown or not supported. Those that are supported are listed in docs/queries.md");
        }
        return resolve(AggregateSignature.of(withSuffix(canonical(function), suffix), arguments));
    }

    /** The function whose states a type holds. */
    public static AggregateFunction of(AggregateFunctionType states) {
        return resolve(states.function(), states.arguments());
    }

    /** The function that merges states of this type, and gives the result. */
    public static AggregateFunction merging(AggregateFunctionType states) {
        return resolve(states.function(), List.of(states), "Merge");
    }

    /** The function that merges states of this type into one state. */
    public static AggregateFunction mergingIntoState(AggregateFunctionType states) {
        return resolve(states.function(), List.of(states), "MergeState");
    }

    /** Whether a state of the one type is, byte for byte, a state of the other. */
    public static boolean shareStates(AggregateFunctionType one, AggregateFunctionType other) {
        return of(one).stateForm().equals(of(other).stateForm());
    }

    /** Adds combinators to a function, before its parameters. */
    public static String withSuffix(String function, String suffix) {
        AggregateSignature call = AggregateSignature.of(function, List.of());
        return call.named(call.name() + suffix).function();
    }

    /** Parses the parameter of a quantile function. */
    public static double quantileLevel(String parameter) {
        return QuantileAggregates.level(parameter);
    }

    /** Resolves a call whose name is known to exist. */
    static AggregateFunction resolve(AggregateSignature call) {
        return BaseAggregates.resolve(call)
                .orElseGet(() -> Combinator.endingOf(call.name()).orElseThrow().resolve(call));
    }

    private static @Nullable String canonicalName(String name) {
        String base = BaseAggregates.canonicalName(name);
        if (base != null || name.length() > MAX_NAME_LENGTH) {
            return base;
        }
        Combinator last = Combinator.endingOf(name).orElse(null);
        String nested = last == null ? null : canonicalName(last.removeFrom(name));
        return last == null || nested == null ? null : nested + last.suffix();
    }
}
