package io.shardgate.query.planner;

import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The columns that a FROM clause makes visible to its query, and the means to read them.
 *
 * @param fields every field that can be read, under internal names that are unique in the query
 * @param reader plans a step that gives at least the named fields
 */
record FromScope(List<VisibleColumn> entries, List<Field> fields, Function<Set<String>, PlanStep> reader) {
    /**
     * A column under the name by which the query can refer to it.
     *
     * @param qualifiers the names of its table, the shortest first
     * @param value an expression over the scope's fields
     * @param inAsterisk whether {@code *} includes it
     * @param inOwnAsterisk whether {@code table.*} includes it
     */
    record VisibleColumn(
            List<String> qualifiers, String name, Expression value, boolean inAsterisk, boolean inOwnAsterisk) {
        VisibleColumn with(Expression other) {
            return new VisibleColumn(qualifiers, name, other, inAsterisk, inOwnAsterisk);
        }

        boolean matches(String identifier) {
            return name.equals(identifier)
                    || qualifiers.stream().anyMatch(table -> identifier.equals(table + "." + name));
        }
    }

    /** Returns the first column with this name, which may be qualified. */
    Optional<VisibleColumn> find(Identifier identifier) {
        String name = identifier.name();
        return entries.stream().filter(entry -> entry.matches(name)).findFirst();
    }

    /** Returns the column's name in a result. It is qualified only if the bare name means another column. */
    String label(VisibleColumn entry) {
        boolean shadowed = find(Identifier.of(entry.name()))
                .filter(first -> !first.qualifiers().equals(entry.qualifiers()))
                .isPresent();
        return shadowed && !entry.qualifiers().isEmpty()
                ? entry.qualifiers().get(0) + "." + entry.name()
                : entry.name();
    }

    DataType typeOf(Expression expression) {
        return CompiledExpression.compile(expression, fields).type();
    }

    PlanStep read(Collection<Expression> users) {
        return reader.apply(ExpressionTrees.columns(users));
    }
}
