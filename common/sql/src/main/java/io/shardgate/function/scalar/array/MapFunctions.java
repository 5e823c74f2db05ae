package io.shardgate.function.scalar.array;

import static io.shardgate.function.eval.FunctionRegistry.ANY;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The functions that take maps apart, merge them, and filter, change or sort their entries. One that takes a lambda is
 * the function of arrays, applied to the map's entries as tuples.
 */
public final class MapFunctions {
    private MapFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("mapKeys", 1, 1, arguments -> side(ArrayNodes.map(arguments, 0), 0));
        registry.strict("mapValues", 1, 1, arguments -> side(ArrayNodes.map(arguments, 0), 1));
        registry.strict("mapFromArrays map_from_arrays", 2, 2, MapFunctions::fromArrays);
        registry.strict("mapConcat", 1, ANY, MapFunctions::concat);
        registry.strict("mapUpdate", 2, 2, MapFunctions::update);
        registry.higherOrder("mapApply", 1, 1, MapFunctions::apply);
        registry.higherOrder("mapExists", 1, 1, arguments -> HigherOrderFunctions.exists(ofEntries(arguments)));
        registry.higherOrder("mapAll", 1, 1, arguments -> HigherOrderFunctions.all(ofEntries(arguments)));
        registry.higherOrder(
                "mapFilter",
                1,
                1,
                arguments -> asMap(HigherOrderFunctions.filter(ofEntries(arguments)), arguments.type(0)));
        registry.higherOrder(
                "mapSort",
                1,
                1,
                arguments -> asMap(ArraySortFunctions.sort(ofEntries(arguments), 1), arguments.type(0)));
        registry.higherOrder(
                "mapReverseSort",
                1,
                1,
                arguments -> asMap(ArraySortFunctions.sort(ofEntries(arguments), -1), arguments.type(0)));
    }

    public static ExpressionNode concat(FunctionArguments arguments) {
        return ArrayShapeFunctions.concat(IntStream.range(0, arguments.size())
                .mapToObj(i -> ArrayNodes.map(arguments, i))
                .toList());
    }

    /** Builds the array of a map's keys for the side 0, and of its values for 1. */
    static ExpressionNode side(ExpressionNode map, int side) {
        MapType type = (MapType) map.type();
        return map.transform(
                new ArrayType(ArrayNodes.plain(side == 0 ? type.key() : type.value())),
                column -> ArrayNodes.withElements((ListColumn) column, ((ListColumn) column).child(side)));
    }

    private static FunctionArguments ofEntries(FunctionArguments arguments) {
        return arguments.withNodes(List.of(entries(ArrayNodes.map(arguments, 0), List.of("keys", "values"))));
    }

    private static ExpressionNode entries(ExpressionNode map, List<String> names) {
        MapType type = (MapType) map.type();
        return map.transform(
                new ArrayType(new TupleType(List.of(type.key(), type.value()), names)),
                column -> ArrayNodes.withElements(
                        (ListColumn) column, new TupleColumn(((ListColumn) column).children())));
    }

    private static ExpressionNode asMap(ExpressionNode entries, DataType type) {
        return entries.transform(type, column -> {
            ListColumn lists = (ListColumn) column;
            return ColumnLoops.withChildren(lists, ((TupleColumn) lists.child(0)).children());
        });
    }

    private static ExpressionNode apply(FunctionArguments arguments) {
        ElementLambda lambda = ElementLambda.required(ofEntries(arguments));
        if (!(lambda.resultType() instanceof TupleType entry)
                || entry.elements().size() != 2) {
            throw arguments.badArguments("needs a lambda that gives a key and a value, not " + lambda.resultType());
        }
        return asMap(
                lambda.results(),
                new MapType(entry.elements().get(0), entry.elements().get(1)));
    }

    /** Keeps the first map's entries whose keys the second lacks, and then all of the second's. */
    private static ExpressionNode update(FunctionArguments arguments) {
        ExpressionNode first = ArrayNodes.plain(ArrayNodes.map(arguments, 0));
        ExpressionNode second = ArrayNodes.plain(ArrayNodes.map(arguments, 1));
        if (!second.type().equals(first.type())) {
            throw arguments.illegalType(1, first.type().toString());
        }
        return ArrayShapeFunctions.concat(
                List.of(ArraySetFunctions.keepIf(false, first, second, ((MapType) first.type()).key()), second));
    }

    private static ExpressionNode fromArrays(FunctionArguments arguments) {
        ExpressionNode keys = arguments.require(0, ArrayType.class::isInstance, "an array");
        ExpressionNode values = arguments.type(1) instanceof MapType
                ? entries(arguments.get(1), List.of())
                : arguments.require(1, ArrayType.class::isInstance, "an array or a map");
        DataType key = ArrayNodes.elementType(keys);
        DataType type = new MapType(key.isNullable() ? key.baseType() : key, ArrayNodes.elementType(values));
        return ExpressionNode.of(type, List.of(keys, values), (columns, rows) -> {
            List<Column> sides = ArrayNodes.alignedElements(arguments, columns);
            ListColumn lists = (ListColumn) columns.get(0);
            if (sides.get(0) instanceof NullableColumn nullable
                    && !nullable.nulls().isEmpty()) {
                int row = 0;
                while (lists.end(row) <= nullable.nulls().nextSetBit(0)) {
                    row++;
                }
                throw RowErrors.inRow(row, arguments.badArguments("got NULL as a key"));
            }
            return ColumnLoops.withChildren(lists, List.of(ColumnLoops.valuesOf(sides.get(0)), sides.get(1)));
        });
    }
}
