package io.shardgate.query.expression;

import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;

/** An expression, with the name of the column that it computes. */
public record NamedExpression(String name, Expression value) {

    public static NamedExpression of(String column) {
        return new NamedExpression(column, Identifier.of(column));
    }

    /** Returns the identifier by which later steps refer to the column. */
    public Identifier reference() {
        return Identifier.of(name);
    }
}
