package io.shardgate.query.planner;

import static java.util.stream.Collectors.toSet;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.query.plan.FilterStep;
import io.shardgate.query.plan.JoinStep;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.ProjectStep;
import io.shardgate.query.plan.ValuesStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.Expression.Subquery;
import io.shardgate.sql.ast.Select.FromJoin;
import io.shardgate.sql.ast.Select.JoinKind;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans a JOIN clause. Each side computes its own keys and conditions first, so that DuckDB only compares columns. */
final class JoinPlanner {
    private final JoinKind kind;
    private final FromScope left;
    private final FromScope right;
    private final UniqueColumnNames names;
    private final List<FromScope.VisibleColumn> entries = new ArrayList<>();
    private final List<Expression> conditions = new ArrayList<>();

    /** The values of USING columns that are never NULL on either side, and so have a value in every row. */
    private final Set<Expression> neverNull = new HashSet<>();

    JoinPlanner(
            FromJoin join,
            FromScope leftRows,
            FromScope rightRows,
            Function<FromScope, NameResolver> resolvers,
            UniqueColumnNames names) {
        this.names = names;
        kind = join.kind();
        left = kind == JoinKind.RIGHT || kind == JoinKind.FULL ? leftRows.withFieldsForExpressions(names) : leftRows;
        right = kind == JoinKind.LEFT || kind == JoinKind.FULL ? rightRows.withFieldsForExpressions(names) : rightRows;
        join.using().forEach(this::addUsingColumn);
        Stream.concat(left.entries().stream(), right.entries().stream())
                .map(entry -> join.using().contains(entry.name())
                        ? new FromScope.VisibleColumn(
                                entry.qualifiers(), entry.name(), entry.value(), false, entry.inOwnAsterisk())
                        : entry)
                .forEach(entries::add);
        Expression on = join.on();
        if (on != null) {
            ExpressionTrees.flatten("and", resolvers.apply(source(true)).resolve(on))
                    .forEach(this::addCondition);
        }
    }

    /** @param usesNulls whether a side without a match gives NULL, and not the default of each column's type */
    FromScope source(boolean usesNulls) {
        List<Field> joined = new JoinStep(kind, shapeOf(left), shapeOf(right), List.of(), List.of()).fields();
        FromScope withNulls = new FromScope(entries, joined, this::plan);
        if (usesNulls) {
            return withNulls;
        }
        Map<Expression, DataType> declared = new HashMap<>();
        List<Field> unjoined =
                Stream.concat(left.fields().stream(), right.fields().stream()).toList();
        for (int i = 0; i < joined.size(); i++) {
            if (!joined.get(i).type().equals(unjoined.get(i).type())) {
                declared.put(
                        Identifier.of(joined.get(i).name()), unjoined.get(i).type());
            }
        }
        neverNull.forEach(
                value -> declared.putIfAbsent(value, withNulls.typeOf(value).baseType()));
        return new FromScope(
                entries.stream()
                        .map(entry -> entry.with(orDefault(entry.value(), declared.get(entry.value()))))
                        .toList(),
                joined,
                this::plan);
    }

    private static Expression orDefault(Expression value, @Nullable DataType type) {
        if (type == null) {
            return value;
        }
        Expression zero = Call.of(
                "defaultValueOfTypeName", new StringLiteral(type.baseType().toString()));
        return new Cast(Call.of("ifNull", value, zero), type);
    }

    private static PlanStep shapeOf(FromScope source) {
        return new ValuesStep(Block.empty(source.fields()));
    }

    /**
     * Adds a condition. An equality of tuples becomes equalities of their elements, which DuckDB can use in a hash
     * join.
     */
    private void addCondition(Expression condition) {
        List<List<Expression>> sides =
                condition instanceof Call call && call.function().equals("equals")
                        ? call.arguments().stream()
                                .map(side -> ExpressionTrees.flatten("tuple", side))
                                .toList()
                        : List.of();
        if (sides.size() == 2 && sides.get(0).size() == sides.get(1).size()) {
            for (int i = 0; i < sides.get(0).size(); i++) {
                conditions.add(
                        Call.of("equals", sides.get(0).get(i), sides.get(1).get(i)));
            }
        } else {
            conditions.add(condition);
        }
    }

    /** Adds a column of USING: both sides must be equal in it, and it takes its value from whichever side has a row. */
    private void addUsingColumn(String name) {
        Expression ofLeft = shared(left, name);
        Expression ofRight = shared(right, name);
        conditions.add(Call.of("equals", ofLeft, ofRight));
        Expression value = switch (kind) {
            case RIGHT -> ofRight;
            case FULL -> Call.of("coalesce", ofLeft, ofRight);
            default -> ofLeft;
        };
        DataType leftType = left.typeOf(ofLeft).baseType();
        DataType rightType = right.typeOf(ofRight).baseType();
        boolean widens = leftType.isInteger() && rightType.isInteger() && !leftType.equals(rightType);
        Expression shared = widens ? Call.of("to" + QueryTypes.common(leftType, rightType), value) : value;
        if (kind == JoinKind.FULL
                && !left.typeOf(ofLeft).isNullable()
                && !right.typeOf(ofRight).isNullable()) {
            neverNull.add(shared);
        }
        entries.add(new FromScope.VisibleColumn(List.of(), name, shared, true, false));
    }

    private static Expression shared(FromScope side, String name) {
        return side.find(Identifier.of(name))
                .orElseThrow(() ->
                        ErrorCode.UNKNOWN_IDENTIFIER.exception("USING needs the column " + name + " on both sides"))
                .value();
    }

    private PlanStep plan(Set<String> wanted) {
        Set<String> used = new HashSet<>(wanted);
        used.addAll(ExpressionTrees.columns(conditions));
        Side leftSide = new Side(left.reader().apply(used));
        Side rightSide = new Side(right.reader().apply(used));
        List<JoinStep.Equality> equalities = new ArrayList<>();
        List<String> flags = new ArrayList<>();
        List<Expression> overBoth = new ArrayList<>();
        for (Expression condition : conditions) {
            if (ExpressionTrees.contains(condition, Subquery.class::isInstance)) {
                throw ErrorCode.NOT_IMPLEMENTED.exception("A subquery in ON is not supported; put it in WHERE");
            }
            List<Expression> sides =
                    condition instanceof Call call && call.function().equals("equals") ? call.arguments() : List.of();
            if (leftSide.has(condition) || rightSide.has(condition)) {
                flags.add((leftSide.has(condition) ? leftSide : rightSide).flag(condition));
            } else if (sides.size() == 2 && leftSide.has(sides.get(0)) && rightSide.has(sides.get(1))) {
                equalities.add(equality(leftSide, sides.get(0), rightSide, sides.get(1)));
            } else if (sides.size() == 2 && leftSide.has(sides.get(1)) && rightSide.has(sides.get(0))) {
                equalities.add(equality(leftSide, sides.get(1), rightSide, sides.get(0)));
            } else {
                overBoth.add(condition);
            }
        }
        PlanStep joined = new JoinStep(kind, leftSide.plan(), rightSide.plan(), equalities, flags).prunable();
        if (overBoth.isEmpty()) {
            return joined;
        }
        if (kind != JoinKind.INNER && kind != JoinKind.CROSS) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "In a " + kind + " JOIN, a condition over both sides that is not an equality is not supported");
        }
        return FilterStep.of(joined, ExpressionTrees.and(overBoth));
    }

    private static JoinStep.Equality equality(Side left, Expression leftKey, Side right, Expression rightKey) {
        DataType leftType = left.rows.typeOf(leftKey);
        DataType rightType = right.rows.typeOf(rightKey);
        return new JoinStep.Equality(
                left.compute(QueryTypes.comparable(leftKey, leftType, rightType)),
                right.compute(QueryTypes.comparable(rightKey, rightType, leftType)));
    }

    private final class Side {
        private final PlanStep rows;
        private final List<NamedExpression> computed = new ArrayList<>();

        Side(PlanStep rows) {
            this.rows = rows;
        }

        boolean has(Expression expression) {
            return rows.fields().stream()
                    .map(Field::name)
                    .collect(toSet())
                    .containsAll(ExpressionTrees.columns(List.of(expression)));
        }

        String flag(Expression condition) {
            QueryTypes.checkCondition(rows.typeOf(condition), "a join");
            return compute(condition);
        }

        String compute(Expression value) {
            if (value instanceof Identifier column) {
                return column.name();
            }
            NamedExpression output = names.output(value);
            computed.add(output);
            return output.name();
        }

        PlanStep plan() {
            return ProjectStep.adding(rows, computed);
        }
    }
}
