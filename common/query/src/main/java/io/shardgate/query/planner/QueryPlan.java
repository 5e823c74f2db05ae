package io.shardgate.query.planner;

import io.shardgate.query.plan.PlanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The plan of a whole SELECT: its last step, and the column names that the user sees. Unlike a step's field names,
 * these may repeat.
 */
public record QueryPlan(PlanStep plan, List<String> names) {
    public List<Field> fields() {
        return IntStream.range(0, names.size())
                .mapToObj(i -> new Field(names.get(i), type(i)))
                .toList();
    }

    DataType type(int position) {
        return plan.fields().get(position).type();
    }

    Expression column(int position) {
        return Identifier.of(plan.fields().get(position).name());
    }
}
