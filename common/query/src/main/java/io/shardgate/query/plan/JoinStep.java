package io.shardgate.query.plan;

import static java.util.stream.Collectors.toSet;

import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.query.duckdb.DuckDbTypes;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Select.JoinKind;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * A join in DuckDB. It gives the left input's columns followed by the right's, with NULLs for a side that has no match.
 *
 * @param equalities pairs of a left and a right column that must be equal
 * @param flags columns that must not be zero, each of which holds a condition on one side
 */
public record JoinStep(JoinKind kind, PlanStep left, PlanStep right, List<Equality> equalities, List<String> flags)
        implements PlanStep.InDuckDb {
    public record Equality(String left, String right) {}

    /** Lets the conditions on the joined rows prune each side that has a row in all of them. */
    public PlanStep prunable() {
        return new PrunableStep(
                fields(),
                conditions -> new JoinStep(
                        kind,
                        pruned(left, leftMayLack() ? List.of() : conditions),
                        pruned(right, rightMayLack() ? List.of() : conditions),
                        equalities,
                        flags));
    }

    private static PlanStep pruned(PlanStep side, List<Expression> conditions) {
        Set<String> own = side.fields().stream().map(Field::name).collect(toSet());
        return PrunableStep.planned(
                side,
                conditions.stream()
                        .filter(condition -> own.containsAll(ExpressionTrees.columns(List.of(condition))))
                        .toList());
    }

    private boolean leftMayLack() {
        return kind == JoinKind.RIGHT || kind == JoinKind.FULL;
    }

    private boolean rightMayLack() {
        return kind == JoinKind.LEFT || kind == JoinKind.FULL;
    }

    @Override
    public List<Field> fields() {
        return Stream.concat(
                        left.fields().stream().map(field -> leftMayLack() ? nullable(field) : field),
                        right.fields().stream().map(field -> rightMayLack() ? nullable(field) : field))
                .toList();
    }

    private static Field nullable(Field field) {
        return new Field(field.name(), QueryTypes.nullable(field.type()));
    }

    @Override
    public String sql(QueryExecution execution) {
        StringJoiner on = new StringJoiner(" AND ").setEmptyValue("true");
        equalities.forEach(equality -> on.add(column(equality.left()) + " = " + column(equality.right())));
        flags.forEach(flag -> on.add(column(flag) + " <> 0"));
        List<String> values = fields().stream()
                .map(field -> QueryTypes.isComposite(field.type())
                        ? DuckDbTypes.orDefault(column(field.name()), field.type())
                        : column(field.name()))
                .toList();
        return DuckDbSql.select(
                        values,
                        "%s AS l %s JOIN %s AS r ON %s"
                                .formatted(
                                        input(left, execution),
                                        kind == JoinKind.CROSS ? JoinKind.INNER : kind,
                                        input(right, execution),
                                        on))
                + (execution.keepsRowOrder() ? " ORDER BY l.%1$s, r.%1$s".formatted(DuckDbSql.ROW_NUMBER) : "");
    }

    private static String input(PlanStep side, QueryExecution execution) {
        return execution.keepsRowOrder() ? DuckDbSql.numbered(side.subquery(execution)) : side.subquery(execution);
    }

    private String column(String name) {
        int position = position(name);
        int leftColumns = left.fields().size();
        return position < leftColumns
                ? "l." + DuckDbSql.column(position)
                : "r." + DuckDbSql.column(position - leftColumns);
    }
}
