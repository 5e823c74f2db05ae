package io.shardgate.query.planner;

import io.shardgate.error.ErrorCode;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.query.expression.ResultColumnNames;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.query.plan.ArrayJoinStep;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Select.FromArrayJoin;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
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
            } else if (item instanceof Identifier) {
                entries.replaceAll(
                        entry -> entry.value().equals(array.value()) ? entry.with(array.reference()) : entry);
            } else {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        "In ARRAY JOIN, " + ResultColumnNames.abbreviated(item) + " needs an alias");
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
}
