package io.shardgate.function.cast;

import static io.shardgate.type.SimpleType.NOTHING;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Casts among arrays, maps and tuples, by casting their elements. */
final class CompositeCast {
    private CompositeCast() {}

    /**
     * Elements are matched by name if both tuples have names, and otherwise by position. By name, an element that the
     * source lacks gets its default, and one that the target lacks is dropped.
     */
    static UnaryOperator<Column> betweenTuples(CastMode mode, TupleType from, TupleType to) {
        boolean byName = from.isNamed() && to.isNamed();
        if (!byName && from.elements().size() != to.elements().size()) {
            throw mismatch(from, to, "they differ in the number of elements");
        }
        if (byName && mode != CastMode.EXPLICIT && Collections.disjoint(from.names(), to.names())) {
            throw mismatch(from, to, "they share no element's name, so every value would be lost");
        }
        List<UnaryOperator<Column>> elements = IntStream.range(0, to.elements().size())
                .mapToObj(i -> element(
                        mode,
                        from,
                        byName ? from.names().indexOf(to.names().get(i)) : i,
                        to.elements().get(i)))
                .toList();
        return tuples -> new TupleColumn(
                elements.stream().map(element -> element.apply(tuples)).toList());
    }

    private static UnaryOperator<Column> element(CastMode mode, TupleType from, int source, DataType to) {
        if (source < 0) {
            return tuples -> ColumnLoops.defaults(to, tuples.size());
        }
        UnaryOperator<Column> converter = mode.converter(from.elements().get(source), to);
        return tuples -> converter.apply(((TupleColumn) tuples).child(source));
    }

    static UnaryOperator<Column> betweenMaps(CastMode mode, MapType from, MapType to) {
        return entries(mode, List.of(from.key(), from.value()), List.of(to.key(), to.value()));
    }

    static UnaryOperator<Column> mapToPairs(CastMode mode, MapType from, ArrayType to) {
        if (!(to.element() instanceof TupleType pair && pair.elements().size() == 2)) {
            throw mismatch(from, to, "a map becomes an array of pairs");
        }
        UnaryOperator<Column> entries = entries(mode, List.of(from.key(), from.value()), pair.elements());
        return column -> {
            ListColumn maps = (ListColumn) entries.apply(column);
            return ColumnLoops.withChildren(maps, List.of(new TupleColumn(maps.children())));
        };
    }

    static UnaryOperator<Column> pairsToMap(CastMode mode, ArrayType from, MapType to) {
        if (from.element() == NOTHING) {
            return column -> ColumnLoops.defaults(to, column.size());
        }
        if (!(from.element() instanceof TupleType pair && pair.elements().size() == 2)) {
            throw mismatch(from, to, "a map is made of an array of pairs");
        }
        UnaryOperator<Column> entries = entries(mode, pair.elements(), List.of(to.key(), to.value()));
        return column -> {
            ListColumn arrays = (ListColumn) column;
            return entries.apply(ColumnLoops.withChildren(arrays, ((TupleColumn) arrays.child(0)).children()));
        };
    }

    static UnaryOperator<Column> arraysToMap(CastMode mode, TupleType from, MapType to) {
        if (!(from.elements().size() == 2
                && from.elements().get(0) instanceof ArrayType keyArray
                && from.elements().get(1) instanceof ArrayType valueArray)) {
            throw mismatch(from, to, "a map is made of an array of keys and an array of values");
        }
        UnaryOperator<Column> entries =
                entries(mode, List.of(keyArray.element(), valueArray.element()), List.of(to.key(), to.value()));
        return column -> {
            ListColumn keys = (ListColumn) ((TupleColumn) column).child(0);
            ListColumn values = (ListColumn) ((TupleColumn) column).child(1);
            for (int row = 0; row < keys.size(); row++) {
                if (keys.end(row) != values.end(row)) {
                    throw RowErrors.inRow(row, mismatch(from, to, "the arrays differ in length"));
                }
            }
            return entries.apply(ColumnLoops.withChildren(keys, List.of(keys.child(0), values.child(0))));
        };
    }

    /** Applies one operator to each child of a column of arrays or maps. */
    static UnaryOperator<Column> ofElements(List<UnaryOperator<Column>> children) {
        return column -> {
            ListColumn lists = (ListColumn) column;
            List<Column> converted = new ArrayList<>();
            for (UnaryOperator<Column> child : children) {
                Column elements = lists.child(converted.size());
                converted.add(
                        RowErrors.withOriginalRows(element -> rowOf(element, lists), () -> child.apply(elements)));
            }
            return ColumnLoops.withChildren(lists, converted);
        };
    }

    private static UnaryOperator<Column> entries(CastMode mode, List<DataType> from, List<DataType> to) {
        return ofElements(List.of(mode.converter(from.get(0), to.get(0)), mode.converter(from.get(1), to.get(1))));
    }

    private static int rowOf(int element, ListColumn lists) {
        int row = 0;
        while (lists.end(row) <= element) {
            row++;
        }
        return row;
    }

    private static ShardgateException mismatch(DataType from, DataType to, String reason) {
        return ErrorCode.TYPE_MISMATCH.exception(from + " cannot be converted to " + to + ": " + reason);
    }
}
