package io.shardgate.function.aggregate;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.aggregate.accumulator.Accumulator;
import io.shardgate.function.aggregate.accumulator.CombinatorAccumulators;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What an aggregate function is asked for, as in {@code quantile(0.9)(UInt32)}. Its checks throw ClickHouse's errors
 * with the function's name.
 */
record AggregateSignature(String name, List<String> parameters, List<DataType> arguments) {
    /** @param function the name with its parameters, such as {@code quantile(0.9)} */
    static AggregateSignature of(String function, List<DataType> arguments) {
        int open = function.indexOf('(');
        List<String> parameters = open < 0 || !function.endsWith(")")
                ? List.of()
                : Stream.of(function.substring(open + 1, function.length() - 1).split(",", -1))
                        .map(String::strip)
                        .toList();
        return new AggregateSignature(
                open < 0 || !function.endsWith(")") ? function : function.substring(0, open),
                parameters.equals(List.of("")) ? List.of() : parameters,
                arguments.stream().map(ArgumentTypes::withoutLowCardinality).toList());
    }

    /** The name with its parameters. */
    String function() {
        return parameters.isEmpty() ? name : name + "(" + String.join(", ", parameters) + ")";
    }

    AggregateSignature named(String other) {
        return new AggregateSignature(other, parameters, arguments);
    }

    AggregateSignature over(List<DataType> others) {
        return new AggregateSignature(name, parameters, others);
    }

    AggregateSignature withParameters(List<String> others) {
        return new AggregateSignature(name, others, arguments);
    }

    AggregateFunctionType stateType() {
        return new AggregateFunctionType(function(), arguments);
    }

    /** The {@link AggregateFunction#stateForm} of a function whose states no other can use. */
    String stateForm() {
        return function() + arguments.stream().map(ArgumentTypes::storedAs).toList();
    }

    AggregateFunction returning(DataType result, Supplier<Accumulator> accumulators) {
        return new AggregateFunction(result, stateType(), stateForm(), true, accumulators);
    }

    /** Resolves a function that knows nothing of NULL, and has it skip the rows in which an argument is NULL. */
    AggregateFunction skippingNulls(Function<AggregateSignature, AggregateFunction> resolver) {
        AggregateFunction plain =
                resolver.apply(over(arguments.stream().map(DataType::baseType).toList()));
        if (arguments.stream().noneMatch(DataType::isNullable)) {
            return plain;
        }
        AggregateFunction skipping = plain.wrapped(
                        plain.resultType(), nested -> CombinatorAccumulators.skippingNulls(nested, arguments.size()))
                .withStateType(new AggregateFunctionType(plain.stateType().function(), arguments));
        return plain.isNullIfEmpty() && plain.resultType().canBeNullable()
                ? skipping.orNull().withStateForm(plain.stateForm() + " or NULL")
                : skipping;
    }

    DataType argument(int index) {
        return arguments.get(index);
    }

    DataType require(int index, Predicate<DataType> test, String expected) {
        if (!test.test(argument(index))) {
            throw illegalType(index, expected);
        }
        return argument(index);
    }

    AggregateSignature requireArguments(int least, int most) {
        if (arguments.size() < least || arguments.size() > most) {
            throw ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH.exception(
                    name + " cannot take " + arguments.size() + " arguments");
        }
        return this;
    }

    AggregateSignature requireParameters(int least, int most) {
        if (most == 0 && !parameters.isEmpty()) {
            throw ErrorCode.AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS.exception(name + " takes no parameters");
        }
        if (parameters.size() < least || parameters.size() > most) {
            throw ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH.exception(
                    name + " cannot take " + parameters.size() + " parameters");
        }
        return this;
    }

    /** The first parameter, which must be a positive integer, or {@code absent} if there is none. */
    int countParameter(int absent) {
        if (parameters.isEmpty()) {
            return absent;
        }
        if (!parameters.get(0).matches("[1-9][0-9]*")) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "The parameter of " + name + " must be a positive integer, not " + parameters.get(0));
        }
        return (int) Double.parseDouble(parameters.get(0));
    }

    ShardgateException illegalType(int index, String expected) {
        return ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(
                "Argument " + (index + 1) + " of " + name + " must be " + expected + ", not " + argument(index));
    }
}
