package io.shardgate.query.expression;

import io.shardgate.query.plan.PlanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import java.util.List;

/** A column to compute. */
public record NamedExpression(String name, Expression value) {
    /** The outputs that pass the plan's columns on as they are. */
    public static List<NamedExpression> allOf(PlanStep plan) {
        return plan.fields().stream().map(field -> of(field.name())).toList();
    }

    public static NamedExpression of(String column) {
        return new NamedExpression(column, Identifier.of(column));
    }

    /** The column, as later steps refer to it. */
    public Identifier reference() {
        return Identifier.of(name);
    }
}
