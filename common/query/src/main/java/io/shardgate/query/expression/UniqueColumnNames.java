package io.shardgate.query.expression;

import io.shardgate.sql.ast.Expression;
import java.util.HashSet;
import java.util.Set;

/** Hands out column names that differ from each other, so that formulas can find their inputs. */
public final class UniqueColumnNames {
    private final Set<String> taken = new HashSet<>();

    /** The wanted name if it is free, else one like it. */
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
