package io.shardgate.function.aggregate;

import io.shardgate.function.aggregate.accumulator.Accumulator;
import io.shardgate.function.aggregate.accumulator.KeyedAccumulator;
import io.shardgate.function.aggregate.accumulator.KeyedAccumulator.Shape;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.MapType;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@code sumMap}, {@code minMap} and {@code maxMap}. Each takes a Map, or arrays of keys and values, or a tuple of those. */
final class MapAggregates {
    private MapAggregates() {}

    static void register(BiConsumer<String, Function<AggregateSignature, AggregateFunction>> define) {
        for (String function : List.of("sum", "min", "max")) {
            define.accept(function + "MappedArrays", call -> overArrays(call, function));
            define.accept(
                    function + "Map",
                    call -> call.requireArguments(1, Integer.MAX_VALUE).argument(0) instanceof MapType
                            ? overMap(call, values -> base(values.named(function)))
                            : overArrays(call, function));
        }
        define.accept("sumMapWithOverflow", call -> overArrays(call, "sumWithOverflow"));
    }

    /** The {@code -Map} combinator, which applies a function to the values of each key. */
    static AggregateFunction overMap(
            AggregateSignature call, Function<AggregateSignature, AggregateFunction> resolver) {
        MapType map = (MapType) call.requireArguments(1, 1).require(0, MapType.class::isInstance, "a Map");
        AggregateFunction values = resolver.apply(call.over(List.of(map.value())));
        return call.returning(new MapType(map.key(), values.resultType()), keyed(Shape.MAP, map.key(), List.of(values)))
                .withStateForm("Map(" + ArgumentTypes.storedAs(map.key()) + ", " + values.stateForm() + ")");
    }

    private static AggregateFunction overArrays(AggregateSignature call, String function) {
        AggregateSignature arrays = (call.arguments().size() == 1 && call.argument(0) instanceof TupleType tuple
                        ? call.over(tuple.elements())
                        : call)
                .requireParameters(0, 0)
                .requireArguments(2, Integer.MAX_VALUE);
        List<DataType> elements = IntStream.range(0, arrays.arguments().size())
                .mapToObj(i -> ((ArrayType) arrays.require(i, ArrayType.class::isInstance, "an array")).element())
                .toList();
        arrays.require(0, ArgumentTypes::isOrdered, "an array of keys that have an order");
        List<AggregateFunction> values = elements.stream()
                .skip(1)
                .map(type -> overValues(call.over(List.of(type)), function))
                .toList();
        TupleType result = new TupleType(
                Stream.concat(Stream.of(elements.get(0)), values.stream().map(AggregateFunction::resultType))
                        .<DataType>map(ArrayType::new)
                        .toList());
        Shape shape = function.startsWith("sum") ? Shape.NONZERO_ARRAYS : Shape.ARRAYS;
        return call.returning(result, keyed(shape, elements.get(0), values))
                .withStateForm(arrays.named(function + "MappedArrays").stateForm());
    }

    /** As in ClickHouse, a sum of decimals keeps their type here, and a key whose values are all NULL has the default. */
    private static AggregateFunction overValues(AggregateSignature call, String function) {
        boolean keepsType = function.equals("sum") && call.argument(0).baseType() instanceof DecimalType;
        return call.named(keepsType ? "sumWithOverflow" : function)
                .skippingNulls(plain -> base(plain).neverNull());
    }

    private static AggregateFunction base(AggregateSignature call) {
        return BaseAggregates.resolve(call).orElseThrow();
    }

    private static Supplier<Accumulator> keyed(Shape shape, DataType key, List<AggregateFunction> values) {
        ValueComparator order = ValueComparator.of(key);
        List<Supplier<Accumulator>> functions =
                values.stream().map(AggregateFunction::accumulators).toList();
        return () -> new KeyedAccumulator(shape, key, order, functions);
    }
}
