package io.shardgate.schema;

import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Traces a column of a view's result back to its source table. Where it is in doubt, it finds nothing. */
final class ColumnLineage {
    private ColumnLineage() {}

    /** Returns the source's column that a column of the query's result is a copy of, where that is plain to see. */
    static Optional<String> originOf(String output, Select select, LocalTable source) {
        Map<String, Expression> aliases = new HashMap<>();
        Select ownClauses = new Select(
                select.with(),
                false,
                select.items(),
                null,
                select.where(),
                select.groupBy(),
                select.having(),
                select.orderBy(),
                select.limitBy(),
                select.limit(),
                0);
        for (Expression node : QueryRewriter.expressionsIn(ownClauses)) {
            if (node instanceof Aliased aliased) {
                aliases.merge(aliased.alias(), aliased.value(), (one, other) -> one.equals(other) ? one : aliased);
            }
        }
        for (Expression item : select.items()) {
            Expression value = item instanceof Aliased aliased ? aliased.value() : item;
            String column = value instanceof Identifier name ? unqualified(name, select.from()) : null;
            if (item instanceof Expression.Asterisk all
                    && !all.except().contains(output)
                    && isInAsterisk(output, select, source)) {
                return all.replacementOf(output).isPresent()
                        ? Optional.empty()
                        : originIn(select.from(), output, source);
            }
            if (output.equals(item instanceof Aliased aliased ? aliased.alias() : column)) {
                return column == null || !aliases.getOrDefault(column, value).equals(value)
                        ? Optional.empty()
                        : originIn(select.from(), column, source);
            }
        }
        return Optional.empty();
    }

    private static boolean isInAsterisk(String name, Select select, LocalTable source) {
        return select.items().stream()
                        .noneMatch(item -> item instanceof Aliased aliased
                                && aliased.alias().equals(name))
                && source.definition().columns().stream()
                        .noneMatch(column -> column.name().equals(name) && column.materialized());
    }

    private static Optional<String> originIn(Select.@Nullable From from, String column, LocalTable source) {
        if (from instanceof Select.FromSubquery inner) {
            return originOf(column, inner.select(), source);
        }
        if (from instanceof Select.FromArrayJoin join) {
            return join.arrays().stream().anyMatch(array -> mayHide(array, column))
                    ? Optional.empty()
                    : originIn(join.left(), column, source);
        }
        return from instanceof Select.FromTable ? Optional.of(column) : Optional.empty();
    }

    private static boolean mayHide(Expression array, String column) {
        return array instanceof Aliased aliased
                ? column.startsWith(aliased.alias() + ".") || column.equals(aliased.alias())
                : array instanceof Identifier name && name.parts().contains(column.split("\\.", 2)[0]);
    }

    private static String unqualified(Identifier name, Select.@Nullable From from) {
        if (from instanceof Select.FromArrayJoin join) {
            return unqualified(name, join.left());
        }
        List<String> parts = name.parts();
        boolean isQualified = parts.size() > 1
                && from instanceof Select.FromTable table
                && List.of(table.alias(), table.name().table()).contains(parts.get(0));
        return isQualified ? String.join(".", parts.subList(1, parts.size())) : name.name();
    }
}
