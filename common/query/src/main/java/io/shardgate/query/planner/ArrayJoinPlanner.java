package io.shardgate.query.planner;

import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.query.expression.ResultColumnNames;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.query.plan.ArrayJoinStep;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Select.FromArrayJoin;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Plans an ARRAY JOIN clause. The element is visible under the array's alias. Without an alias, it hides the array and
 * takes its name.
 */
final class ArrayJoinPlanner {
    private ArrayJoinPlanner() {}

    static FromScope of(FromArrayJoin join, FromScope rows, NameResolver resolver, UniqueColumnNames names) {
        List<FromScope.VisibleColumn> entries = new ArrayList<>(rows.entries());
        List<Field> fields = new ArrayList<>(rows.fields());
        List<NamedExpression> arrays = new ArrayList<>();
        for (Expression item : join.arrays()) {
            NamedExpression array =
                    new NamedExpression(names.unique(ResultColumnNames.abbreviated(item)), resolver.resolve(item));
            arrays.add(array);
            fields.add(new Field(array.name(), ArrayJoinStep.elementOf(rows.typeOf(array.value()))));
            if (item instanceof Aliased aliased) {
                entries.replaceAll(
                        entry -> entry.name().equals(aliased.alias()) ? entry.with(array.reference()) : entry);
                entries.add(new FromScope.VisibleColumn(List.of(), aliased.alias(), array.reference(), false, false));
            } else if (item instanceof Identifier name) {
                hideArray(name, array, rows, entries);
            }
        }
        return new FromScope(entries, fields, used -> {
            List<NamedExpression> kept = rows.fields().stream()
                    .map(Field::name)
                    .filter(used::contains)
                    .map(NamedExpression::of)
                    .toList();
            PlanStep input = rows.read(Stream.concat(kept.stream(), arrays.stream())
                    .map(NamedExpression::value)
                    .toList());
            return ArrayJoinStep.of(input, kept, arrays, join.keepsEmpty());
        });
    }

    private static void hideArray(
            Identifier name, NamedExpression array, FromScope rows, List<FromScope.VisibleColumn> entries) {
        Map<Expression, Expression> elements = new HashMap<>(Map.of(array.value(), array.reference()));
        List<Expression> members = NestedColumns.membersOf(array.value());
        for (int i = 0; i < members.size(); i++) {
            elements.put(members.get(i), Call.of("tupleElement", array.reference(), ExpressionTrees.number(i + 1L)));
        }
        entries.replaceAll(entry -> entry.with(elements.getOrDefault(entry.value(), entry.value())));
        if (rows.find(name).isEmpty()) {
            // The name is that of a subcolumn, such as m.keys.
            entries.add(new FromScope.VisibleColumn(List.of(), name.name(), array.reference(), false, false));
        }
    }
}
