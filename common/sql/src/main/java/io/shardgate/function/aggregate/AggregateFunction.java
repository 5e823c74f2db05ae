package io.shardgate.function.aggregate;

import io.shardgate.column.Column;
import io.shardgate.function.aggregate.accumulator.Accumulator;
import io.shardgate.function.aggregate.accumulator.CombinatorAccumulators;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import io.shardgate.type.NullableType;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * An aggregate function that has been resolved for its parameters and argument types.
 *
 * @param stateType the type that {@code -State} gives
 * @param stateForm is equal for two functions if each can use the other's states, as {@code sum} and {@code sumIf} can
 * @param isNullIfEmpty whether a Nullable argument makes the result Nullable, which it does not for a count
 */
public record AggregateFunction(
        DataType resultType,
        AggregateFunctionType stateType,
        String stateForm,
        boolean isNullIfEmpty,
        Supplier<Accumulator> accumulators) {

    public Accumulator newAccumulator() {
        return accumulators.get();
    }

    /** Returns one result for each run of rows. Run {@code i} is {@code [offsets[i], offsets[i + 1])}. */
    public Column aggregateRuns(List<Column> arguments, int[] offsets) {
        return aggregateRuns(arguments.toArray(Column[]::new), offsets, IntUnaryOperator.identity());
    }

    /** The same for runs whose rows are not adjacent. {@code rowAt} maps each position in a run to its row. */
    public Column aggregateRuns(Column[] arguments, int[] offsets, IntUnaryOperator rowAt) {
        Column results = resultType.newColumn();
        Accumulator accumulator = newAccumulator();
        for (int run = 0; run + 1 < offsets.length; run++) {
            for (int at = offsets[run]; at < offsets[run + 1]; at++) {
                accumulator.add(arguments, rowAt.applyAsInt(at));
            }
            accumulator.appendResult(results);
            accumulator.reset();
        }
        return results;
    }

    /** Returns the function that wraps each of this one's accumulators, and gives results of the given type. */
    AggregateFunction wrapped(DataType result, UnaryOperator<Accumulator> wrapper) {
        return new AggregateFunction(
                result, stateType, stateForm, isNullIfEmpty, () -> wrapper.apply(newAccumulator()));
    }

    /** Returns the function that gives the default of {@code result} for no rows. */
    AggregateFunction orDefault(DataType result) {
        return wrapped(result, nested -> CombinatorAccumulators.orDefault(nested, resultType, result));
    }

    /** Returns the function that gives NULL for no rows, or the default if its result cannot be Nullable. */
    AggregateFunction orNull() {
        return orDefault(
                resultType.isNullable() || !resultType.canBeNullable() ? resultType : new NullableType(resultType));
    }

    AggregateFunction withStateType(AggregateFunctionType other) {
        return new AggregateFunction(resultType, other, stateForm, isNullIfEmpty, accumulators);
    }

    AggregateFunction withStateForm(String other) {
        return new AggregateFunction(resultType, stateType, other, isNullIfEmpty, accumulators);
    }

    AggregateFunction neverNull() {
        return new AggregateFunction(resultType, stateType, stateForm, false, accumulators);
    }
}
