package io.shardgate.query.planner;

import static java.util.Objects.requireNonNull;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.query.aggregate.AggregateCall;
import io.shardgate.query.aggregate.AggregateStep;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.query.plan.AddColumnStep;
import io.shardgate.query.plan.ArrayJoinStep;
import io.shardgate.query.plan.BlockCursor;
import io.shardgate.query.plan.FilterStep;
import io.shardgate.query.plan.InSubqueryStep;
import io.shardgate.query.plan.LimitStep;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.ProjectStep;
import io.shardgate.query.plan.RowNumberStep;
import io.shardgate.query.plan.SortStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Subquery;
import io.shardgate.sql.ast.LambdaParameters;
import io.shardgate.sql.ast.RowNumber;
import io.shardgate.sql.ast.Select;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Builds the plan of one SELECT, a clause at a time. Subqueries, random functions and {@code arrayJoin} cannot simply
 * be evaluated wherever they are mentioned, so each is first <i>lifted</i>: a step of its own computes it once, and the
 * expression refers to that step's column.
 */
final class PlanBuilder {

    private final UniqueColumnNames names;
    private final Function<Select, QueryPlan> subqueries;
    private final Map<Expression, Expression> lifted = new HashMap<>();
    private PlanStep plan;

    PlanBuilder(PlanStep plan, UniqueColumnNames names, Function<Select, QueryPlan> subqueries) {
        this.plan = plan;
        this.names = names;
        this.subqueries = subqueries;
    }

    void filter(Expression condition) {
        // Conditions that need no lifting go first, while they can still be pushed down to the shards.
        Map<Boolean, List<Expression>> byNeed = ExpressionTrees.flatten("and", condition).stream()
                .collect(Collectors.partitioningBy(
                        part -> ExpressionTrees.contains(part, ExpressionTrees::needsOwnStep)));
        for (List<Expression> conditions :
                List.of(requireNonNull(byNeed.get(false)), requireNonNull(byNeed.get(true)))) {
            if (!conditions.isEmpty()) {
                Expression computable = lift(ExpressionTrees.and(conditions));
                plan = FilterStep.of(plan, computable);
            }
        }
    }

    /** Groups the rows, and returns the column that now holds each key and each call of an aggregate function. */
    Map<Expression, Expression> aggregate(List<Expression> keys, List<Expression> calls) {
        List<Expression> computableKeys = keys.stream().map(this::lift).toList();
        List<AggregateCall> aggregations = calls.stream()
                .map(call -> AggregateCall.parse(call).orElseThrow().mapInputs(this::lift))
                .toList();
        List<NamedExpression> results =
                Stream.concat(keys.stream(), calls.stream()).map(names::output).toList();
        plan = AggregateStep.of(
                plan,
                computableKeys,
                aggregations,
                results.stream().map(NamedExpression::name).toList());
        lifted.clear();
        Map<Expression, Expression> columns = new HashMap<>();
        results.forEach(result -> columns.put(result.value(), result.reference()));
        return columns;
    }

    PlanStep plan() {
        return plan;
    }

    PlanStep project(List<Expression> values) {
        // As in ClickHouse, the rows are numbered before an arrayJoin of the SELECT list repeats them.
        ExpressionTrees.nodes(values)
                .flatMap(node -> RowNumber.of(node).stream())
                .distinct()
                .forEach(this::number);
        List<NamedExpression> outputs =
                values.stream().map(value -> names.output(lift(value))).toList();
        return ProjectStep.of(plan, outputs);
    }

    private void number(RowNumber window) {
        List<Integer> partitionBy =
                window.partitionBy().stream().map(this::positionOf).toList();
        List<SortStep.Key> orderBy = window.orderBy().stream()
                .flatMap(order -> ExpressionTrees.flatten("tuple", order.key()).stream()
                        .map(key -> new SortStep.Key(positionOf(key), order.descending(), order.nullsFirst())))
                .toList();
        String name = names.unique("_row_number");
        plan = new RowNumberStep(plan, partitionBy, orderBy, name);
        lifted.put(window.toCall(), Identifier.of(name));
    }

    /** Adds a column with the value. */
    private int positionOf(Expression value) {
        NamedExpression column = names.output(lift(value));
        plan = ProjectStep.adding(plan, List.of(column));
        return plan.position(column.name());
    }

    private Expression lift(Expression expression) {
        Expression column = lifted.get(expression);
        if (column != null) {
            return column;
        }
        if (expression instanceof Subquery subquery) {
            column = scalar(subqueries.apply(subquery.select()));
        } else if (expression instanceof Call call && isMembership(call)) {
            column = membership(call);
        } else if (ExpressionTrees.isRandom(expression)
                && LambdaParameters.freeIn(expression).isEmpty()) {
            NamedExpression drawn = names.output(ExpressionTrees.mapChildren(expression, this::lift));
            plan = ProjectStep.adding(plan, List.of(drawn));
            column = drawn.reference();
        } else if (ExpressionTrees.isArrayJoin(expression)) {
            NamedExpression array =
                    names.output(lift(ExpressionTrees.children(expression).get(0)));
            plan = ArrayJoinStep.of(plan, plan.outputs(), List.of(array), false);
            column = array.reference();
        } else {
            return ExpressionTrees.mapChildren(expression, this::lift);
        }
        lifted.put(expression, column);
        return column;
    }

    private static boolean isMembership(Call call) {
        return (call.function().equals("in") || call.function().equals("notIn"))
                && call.arguments().size() == 2
                && call.arguments().get(1) instanceof Subquery;
    }

    private Expression membership(Call call) {
        List<Expression> keys = ExpressionTrees.flatten(
                        "tuple", call.arguments().get(0))
                .stream()
                .map(this::lift)
                .toList();
        QueryPlan set = subqueries.apply(((Subquery) call.arguments().get(1)).select());
        List<Expression> columns = IntStream.range(0, set.names().size())
                .<Expression>mapToObj(set::column)
                .toList();
        // Several values on one side stand for a tuple if the other side has only one.
        if (keys.size() > 1 && columns.size() == 1 && set.type(0) instanceof TupleType tuple) {
            columns = elementsOf(columns.get(0), tuple);
        } else if (keys.size() == 1 && columns.size() > 1 && plan.typeOf(keys.get(0)) instanceof TupleType tuple) {
            keys = elementsOf(keys.get(0), tuple);
        }
        if (keys.size() != columns.size()) {
            throw ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH.exception(
                    "IN has " + keys.size() + " values on its left and " + columns.size() + " columns on its right");
        }
        List<NamedExpression> sought = new ArrayList<>();
        List<NamedExpression> members = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            DataType keyType = plan.typeOf(keys.get(i));
            DataType memberType = set.plan().typeOf(columns.get(i));
            sought.add(names.output(QueryTypes.comparable(keys.get(i), keyType, memberType)));
            members.add(names.output(QueryTypes.comparable(columns.get(i), memberType, keyType)));
        }
        String name = names.unique("_subquery");
        plan = new InSubqueryStep(ProjectStep.adding(plan, sought), ProjectStep.of(set.plan(), members), name);
        return call.function().equals("in") ? Identifier.of(name) : Call.of("not", Identifier.of(name));
    }

    private static List<Expression> elementsOf(Expression tuple, TupleType type) {
        return IntStream.rangeClosed(1, type.elements().size())
                .<Expression>mapToObj(position -> Call.of("tupleElement", tuple, ExpressionTrees.number(position)))
                .toList();
    }

    private Expression scalar(QueryPlan query) {
        if (query.names().size() != 1) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("A subquery that stands for a value must have one column, not "
                    + query.names().size());
        }
        Field field = new Field(names.unique("_subquery"), QueryTypes.nullable(query.type(0)));
        PlanStep firstTwo = LimitStep.of(query.plan(), OptionalLong.of(2), 0);
        plan = AddColumnStep.withConstant(
                plan, field, execution -> onlyValue(firstTwo.open(execution), query.type(0), field.type()));
        return Identifier.of(field.name());
    }

    private static Column onlyValue(BlockCursor rows, DataType type, DataType nullable) {
        Column value = nullable.newColumn();
        for (Block block = rows.next(); block != null; block = rows.next()) {
            value.appendRange(InsertCast.cast(block.column(0), type, nullable), 0, block.rows());
        }
        if (value.size() > 1) {
            throw ErrorCode.INCORRECT_RESULT_OF_SCALAR_SUBQUERY.exception(
                    "A subquery that stands for a value gave more than one row");
        }
        if (value.size() == 0) {
            value.appendZero();
        }
        return value;
    }
}
