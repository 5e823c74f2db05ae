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
 * What a FROM clause offers.
 *
 * @param fields all that it can give, under names that no other source of the query has
 * @param reader plans the reading of the named fields, and perhaps of more
 */
record FromScope(List<VisibleColumn> entries, List<Field> fields, Function<Set<String>, PlanStep> reader) {
    /**
     * A column as a query can name it.
     *
     * @param qualifiers the names of its table, the shortest first
     * @param value over the source's fields
     * @param inAsterisk whether {@code *} has it
     * @param inOwnAsterisk whether {@code table.*} has it
     */
    record VisibleColumn(
            List<String> qualifiers, String name, Expression value, boolean inAsterisk, boolean inOwnAsterisk) {
        VisibleColumn with(Expression other) {
            return new VisibleColumn(qualifiers, name, other, inAsterisk, inOwnAsterisk);
        }

        boolean answersTo(String identifier) {
            return name.equals(identifier)
                    || qualifiers.stream().anyMatch(table -> identifier.equals(table + "." + name));
        }
    }

    /** The first column with this name, which may be qualified. */
    Optional<VisibleColumn> find(Identifier identifier) {
        String name = identifier.name();
        return entries.stream().filter(entry -> entry.answersTo(name)).findFirst();
    }

    /** The name of the column in a result: qualified only if its bare name means another column. */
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
