package io.shardgate.query.planner;

import io.shardgate.query.planner.FromScope.VisibleColumn;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Puts flattened Nested columns together again. The arrays {@code ev.at} and {@code ev.name} are also visible as
 * {@code ev}, an array of named tuples, and an ARRAY JOIN of that takes the elements of all of them.
 */
final class NestedColumns {
    private NestedColumns() {}

    /** Returns a column for each group among the columns of a table or a subquery, which have these fields. */
    static List<VisibleColumn> among(List<VisibleColumn> columns, List<Field> fields) {
        Map<String, List<Integer>> groups = new LinkedHashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            String name = columns.get(i).name();
            int dot = name.indexOf('.');
            if (dot > 0 && dot < name.length() - 1 && fields.get(i).type() instanceof ArrayType) {
                groups.computeIfAbsent(name.substring(0, dot), first -> new ArrayList<>())
                        .add(i);
            }
        }
        columns.forEach(column -> groups.remove(column.name()));
        List<VisibleColumn> nested = new ArrayList<>();
        groups.forEach((name, positions) -> {
            Map<String, DataType> elements = new LinkedHashMap<>();
            List<Expression> arrays = new ArrayList<>();
            for (int i : positions) {
                String member = columns.get(i).name().substring(name.length() + 1);
                if (elements.putIfAbsent(member, ((ArrayType) fields.get(i).type()).element()) == null) {
                    arrays.add(columns.get(i).value());
                }
            }
            TupleType row = new TupleType(List.copyOf(elements.values()), List.copyOf(elements.keySet()));
            Expression zipped = new Cast(new Call("arrayZip", arrays), new ArrayType(row));
            nested.add(new VisibleColumn(columns.get(positions.get(0)).qualifiers(), name, zipped, false, false));
        });
        return nested;
    }

    /** Returns the arrays that the value puts together, or none if it is no such value. */
    static List<Expression> membersOf(Expression value) {
        return value instanceof Cast cast
                        && cast.value() instanceof Call zip
                        && zip.function().equals("arrayZip")
                ? zip.arguments()
                : List.of();
    }
}
