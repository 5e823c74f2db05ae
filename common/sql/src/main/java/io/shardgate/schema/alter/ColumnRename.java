package io.shardgate.schema.alter;

import static java.util.stream.Collectors.toSet;

import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.SyntaxTraversal;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TtlRule;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Renames one column wherever a table's definition or a view's query mentions it.
 *
 * @param columns the names of all the table's columns before, which tell {@code a.b} from a path into {@code a}
 */
public record ColumnRename(String from, String to, Set<String> columns) {
    /** Whether the expression reads the column, or a path into it. */
    static boolean isUsedIn(@Nullable Expression expression, String column, Set<String> columns) {
        ColumnRename search = new ColumnRename(column, column, columns);
        return expression != null
                && SyntaxTraversal.withDescendants(expression)
                        .anyMatch(node -> node instanceof Identifier name && search.lengthIn(name.parts()) > 0);
    }

    public Expression apply(Expression expression) {
        return new QueryRewriter(UnaryOperator.identity(), this::renamed).rewrite(expression);
    }

    public TableElement apply(TableElement element) {
        if (element instanceof TableElement.Index index) {
            return new TableElement.Index(index.name(), apply(index.expression()), index.type());
        }
        return element instanceof TableElement.Constraint constraint
                ? new TableElement.Constraint(constraint.name(), apply(constraint.condition()), constraint.isChecked())
                : element;
    }

    public TtlRule apply(TtlRule rule) {
        return rule instanceof TtlRule.StorageHint hint
                ? new TtlRule.StorageHint(apply(hint.time()), hint.action())
                : new TtlRule.Delete(apply(rule.time()), applyIfPresent(((TtlRule.Delete) rule).where()));
    }

    ColumnDefinition apply(ColumnDefinition column) {
        return (column.name().equals(from) ? column.withField(new Field(to, column.type())) : column)
                .withExpression(column.kind(), applyIfPresent(column.expression()))
                .withTtl(applyIfPresent(column.ttl()));
    }

    /**
     * Rewrites a query of the table so that it gives the same result under the same names. It returns nothing where it
     * takes a planner to tell what a name stands for.
     */
    public Optional<Select> apply(Select select) {
        List<Expression> nodes = QueryRewriter.expressionsIn(select);
        List<List<String>> names = nodes.stream()
                .filter(Identifier.class::isInstance)
                .map(name -> ((Identifier) name).parts())
                .toList();
        boolean isQualified = names.stream()
                .anyMatch(parts ->
                        !columns.contains(String.join(".", parts)) && lengthIn(parts.subList(1, parts.size())) > 0);
        if (!isQualified && names.stream().noneMatch(parts -> lengthIn(parts) > 0)) {
            return Optional.of(select);
        }
        Set<String> aliases = Stream.concat(nodes.stream(), select.with().stream())
                .filter(Aliased.class::isInstance)
                .map(aliased -> ((Aliased) aliased).alias())
                .collect(toSet());
        if (isQualified
                || !(select.from() instanceof Select.FromTable)
                || nodes.stream().anyMatch(Expression.Subquery.class::isInstance)
                || select.with().stream().anyMatch(item -> item.alias().equals(from))
                || aliases.contains(to)) {
            return Optional.empty();
        }
        if (aliases.contains(from)) {
            // The name stands for the column only in the alias's own expression.
            UnaryOperator<Expression> inAlias =
                    node -> node instanceof Aliased aliased && aliased.alias().equals(from)
                            ? new Aliased(apply(aliased.value()), from)
                            : node;
            return Optional.of(new QueryRewriter(UnaryOperator.identity(), inAlias).rewrite(select));
        }
        Select renamed = new QueryRewriter(UnaryOperator.identity(), this::renamed).rewrite(select);
        List<Expression> items = new ArrayList<>(renamed.items());
        for (int i = 0; i < items.size(); i++) {
            if (select.items().get(i) instanceof Identifier name && !name.equals(items.get(i))) {
                items.set(i, new Aliased(items.get(i), name.name()));
            }
        }
        return Optional.of(new Select(
                renamed.with(),
                renamed.distinct(),
                List.copyOf(items),
                renamed.from(),
                renamed.where(),
                renamed.groupBy(),
                renamed.having(),
                renamed.orderBy(),
                renamed.limitBy(),
                renamed.limit(),
                renamed.offset()));
    }

    private @Nullable Expression applyIfPresent(@Nullable Expression expression) {
        return expression == null ? null : apply(expression);
    }

    private Expression renamed(Expression node) {
        if (!(node instanceof Identifier name) || lengthIn(name.parts()) == 0) {
            return node;
        }
        List<String> path =
                name.parts().subList(lengthIn(name.parts()), name.parts().size());
        return new Identifier(Stream.concat(Stream.of(to), path.stream()).toList());
    }

    /** How many of a name's first parts are the column's name, or 0. The longest name of a column counts. */
    private int lengthIn(List<String> parts) {
        for (int length = parts.size(); length > 0; length--) {
            String name = String.join(".", parts.subList(0, length));
            if (columns.contains(name)) {
                return name.equals(from) ? length : 0;
            }
        }
        return 0;
    }
}
