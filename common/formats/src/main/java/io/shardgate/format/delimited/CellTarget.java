package io.shardgate.format.delimited;

import io.shardgate.column.Column;
import io.shardgate.column.TupleColumn;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.type.Field;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What one cell of CSV or TabSeparated fills: a whole column, or one element of a column's tuple. CSV spreads a tuple
 * over a cell for each element, and the tuples inside it likewise.
 *
 * @param field the target's type, and its name in a header, such as {@code point.x} or {@code pair.1}
 * @param path the positions of the elements that lead from the column to the target
 */
record CellTarget(Field field, int column, List<Integer> path) {
    /** Returns a target for each column, followed by those of the tuples' elements if tuples are spread. */
    static List<CellTarget> allOf(List<Field> fields, boolean spreadsTuples) {
        List<CellTarget> targets = new ArrayList<>(fields.size());
        for (Field field : fields) {
            targets.add(new CellTarget(field, targets.size(), List.of()));
        }
        for (int i = 0; spreadsTuples && i < fields.size(); i++) {
            if (fields.get(i).type() instanceof TupleType) {
                targets.addAll(targets.get(i).spread());
            }
        }
        return targets;
    }

    /** Returns the targets of the cells that this one is spread over. Anything but a tuple is its own only cell. */
    List<CellTarget> spread() {
        if (!(field.type() instanceof TupleType tuple)) {
            return List.of(this);
        }
        List<CellTarget> cells = new ArrayList<>();
        for (int i = 0; i < tuple.elements().size(); i++) {
            String name = field.name() + "." + (tuple.isNamed() ? tuple.names().get(i) : i + 1);
            List<Integer> longer = Stream.concat(path.stream(), Stream.of(i)).toList();
            cells.addAll(new CellTarget(new Field(name, tuple.elements().get(i)), column, longer).spread());
        }
        return cells;
    }

    boolean isElement() {
        return !path.isEmpty();
    }

    Column valuesIn(InputBlockBuilder rows) {
        Column values = rows.column(column);
        for (int i = 0; i < path.size(); i++) {
            values = ((TupleColumn) values).child(path.get(i));
        }
        return values;
    }
}
