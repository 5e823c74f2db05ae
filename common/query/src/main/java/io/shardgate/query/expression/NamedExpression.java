package io.shardgate.query.expression;

import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;

/** A column to compute. */
public record NamedExpression(String name, Expression value) {

    public static NamedExpression of(String column) {
        return new NamedExpression(column, Identifier.of(column));
    }

    /** The column, as later steps refer to it. */
    public Identifier reference() {
        return Identifier.of(name);
    }
}
