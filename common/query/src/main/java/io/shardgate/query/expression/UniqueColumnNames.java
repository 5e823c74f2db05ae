package io.shardgate.query.expression;

import io.shardgate.sql.ast.Expression;
import java.util.HashSet;
import java.util.Set;

/**
 * Generates unique internal column names. Expressions refer to their inputs by name, so no two columns of a step may
 * share one.
 */
public final class UniqueColumnNames {
    private final Set<String> taken = new HashSet<>();

    /** Returns the wanted name, with a numeric suffix if it is already taken. */
    public String unique(String wanted) {
        String name = wanted;
        for (int suffix = taken.size(); !taken.add(name); suffix++) {
            name = wanted + "_" + suffix;
        }
        return name;
    }

    public NamedExpression output(Expression value) {
        return new NamedExpression(unique(ResultColumnNames.abbreviated(value)), value);
    }
}
