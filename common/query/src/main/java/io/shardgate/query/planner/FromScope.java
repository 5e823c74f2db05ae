package io.shardgate.query.planner;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.function.scalar.tuple.Subcolumns;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.ProjectStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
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

    /**
     * Returns this scope with a field for each column that is an expression. An outer join needs that, since such a
     * column has no value in a row without a match, whatever its expression would make of the missing inputs.
     */
    FromScope withFieldsForExpressions(UniqueColumnNames names) {
        List<VisibleColumn> visible = new ArrayList<>(entries);
        List<Field> all = new ArrayList<>(fields);
        List<NamedExpression> computed = new ArrayList<>();
        for (int i = 0; i < visible.size(); i++) {
            VisibleColumn entry = visible.get(i);
            if (!(entry.value() instanceof Identifier)) {
                NamedExpression output = new NamedExpression(names.unique(entry.name()), entry.value());
                computed.add(output);
                all.add(new Field(output.name(), typeOf(output.value())));
                visible.set(i, entry.with(output.reference()));
            }
        }
        return new FromScope(visible, all, used -> {
            List<NamedExpression> wanted = computed.stream()
                    .filter(output -> used.contains(output.name()))
                    .toList();
            Set<String> inputs = new HashSet<>(used);
            inputs.addAll(ExpressionTrees.columns(
                    wanted.stream().map(NamedExpression::value).toList()));
            return ProjectStep.adding(reader.apply(inputs), wanted);
        });
    }

    /** Refuses to order rows by a path of a JSON column that has no type. */
    void checkOrderable(Expression expression, ErrorCode code, String place) {
        if (Subcolumns.isOfColumn(expression)) {
            CompiledExpression.compile(expression, fields).checkOrderable(code, place);
        }
    }

    DataType typeOf(Expression expression) {
        return CompiledExpression.compile(expression, fields).type();
    }

    PlanStep read(Collection<Expression> users) {
        return reader.apply(ExpressionTrees.columns(users));
    }
}
