package io.shardgate.query.planner;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.query.aggregate.AggregateCall;
import io.shardgate.query.aggregate.AggregateStep;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.query.plan.LimitByStep;
import io.shardgate.query.plan.LimitStep;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.ProjectStep;
import io.shardgate.query.plan.SortStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Asterisk;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.RowNumber;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Select.LimitBy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Plans one SELECT, clause by clause in the order in which they apply. */
final class SelectPlanner {
    private final Select select;
    private final UniqueColumnNames names = new UniqueColumnNames();
    private final Function<Select, QueryPlan> subqueries;
    private final FromScope source;
    private final NameResolver resolver;
    private final List<NamedExpression> items;

    SelectPlanner(
            Select select,
            QueryContext context,
            TableFilters filters,
            List<Aliased> inherited,
            Function<Select, QueryPlan> subqueries,
            Function<Select, QueryPlan> views) {
        this.select = select;
        this.subqueries = subqueries;
        List<Expression> clauses = clauses(select);
        List<Aliased> aliases = Stream.concat(
                        ExpressionTrees.nodes(clauses)
                                .filter(Aliased.class::isInstance)
                                .map(Aliased.class::cast),
                        inherited.stream())
                .toList();
        source = new FromPlanner(context, filters, names, subqueries, views, aliases).of(select.from());
        resolver = new NameResolver(source, context, clauses, inherited);
        items = select.items().stream()
                .map(resolver::outputs)
                .flatMap(List::stream)
                .toList();
        if (items.isEmpty()) {
            throw ErrorCode.EMPTY_LIST_OF_COLUMNS_QUERIED.exception("EXCEPT leaves the query no column to select");
        }
    }

    private static List<Expression> clauses(Select select) {
        List<Expression> clauses = new ArrayList<>(select.with());
        clauses.addAll(select.items());
        clauses.addAll(select.groupBy());
        Stream.of(select.where(), select.having()).filter(Objects::nonNull).forEach(clauses::add);
        select.orderBy().forEach(order -> clauses.add(order.key()));
        return clauses;
    }

    QueryPlan plan() {
        List<Expression> where =
                Stream.ofNullable(select.where()).map(resolver::resolve).toList();
        List<Expression> having =
                Stream.ofNullable(select.having()).map(resolver::resolve).toList();
        List<Expression> groups = select.groupBy().stream()
                .filter(key -> !key.equals(Call.of("tuple")))
                .flatMap(key -> key instanceof Asterisk
                        ? keys(key).stream().flatMap(SelectPlanner::unaggregated)
                        : keys(key).stream())
                .distinct()
                .toList();
        // The items, followed by the keys of ORDER BY and LIMIT BY that are not among them.
        List<Expression> values =
                new ArrayList<>(items.stream().map(NamedExpression::value).toList());
        List<SortStep.Key> order = sortKeys(values);
        List<Integer> limitKeys = Stream.ofNullable(select.limitBy())
                .flatMap(limit -> limit.keys().stream())
                .flatMap(key -> keys(key).stream())
                .map(key -> positionOrAdd(key, values))
                .toList();
        List<Expression> afterGrouping =
                Stream.concat(values.stream(), having.stream()).toList();
        List<Expression> calls = ExpressionTrees.nodes(afterGrouping)
                .filter(AggregateCall::isCall)
                .distinct()
                .toList();
        AggregateCall.refuseIn(where, "WHERE; use HAVING");
        AggregateCall.refuseIn(groups, "GROUP BY");
        calls.forEach(call -> checkOrderedInput((Call) call));

        List<Expression> all =
                Stream.of(where, groups, afterGrouping).flatMap(List::stream).toList();
        PlanBuilder builder = new PlanBuilder(source.read(all), names, this::planWithin);
        where.forEach(builder::filter);
        UnaryOperator<Expression> grouped = groups.isEmpty() && calls.isEmpty()
                ? UnaryOperator.identity()
                : overGroups(builder.aggregate(groups, calls));
        having.stream().map(grouped).forEach(builder::filter);
        return new QueryPlan(
                sortAndLimit(builder.project(values.stream().map(grouped).toList()), order, limitKeys),
                items.stream().map(NamedExpression::name).toList());
    }

    private void checkOrderedInput(Call aggregate) {
        int ordered = aggregate.function().matches("(?i)argM(in|ax).*") ? 1 : 0;
        if (aggregate.function().matches("(?i)(arg)?m(in|ax).*")
                && ordered < aggregate.arguments().size()) {
            source.checkOrderable(
                    aggregate.arguments().get(ordered), ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT, aggregate.function());
        }
    }

    private QueryPlan planWithin(Select subquery) {
        try {
            return subqueries.apply(subquery);
        } catch (ShardgateException failure) {
            if (failure.details().get(NameResolver.COLUMN) instanceof String name
                    && source.find(Identifier.of(name)).isPresent()) {
                throw ErrorCode.NOT_IMPLEMENTED.exception(
                        "A subquery that refers to the row around it (" + name + ") is not supported; use a join",
                        failure);
            }
            throw failure;
        }
    }

    /**
     * Returns the keys that GROUP BY ALL takes from an item: its largest subexpressions that are not constant and hold
     * no aggregate or window.
     */
    private static Stream<Expression> unaggregated(Expression item) {
        if (isOverRows(item) || ExpressionTrees.isConstant(item)) {
            return Stream.empty();
        }
        return ExpressionTrees.contains(item, SelectPlanner::isOverRows)
                ? ExpressionTrees.children(item).stream().flatMap(SelectPlanner::unaggregated)
                : Stream.of(item);
    }

    private static boolean isOverRows(Expression node) {
        return AggregateCall.isCall(node) || RowNumber.isCall(node);
    }

    /** Applies DISTINCT, ORDER BY, LIMIT BY and LIMIT, and then drops the columns that only those needed. */
    private PlanStep sortAndLimit(PlanStep rows, List<SortStep.Key> order, List<Integer> limitKeys) {
        List<NamedExpression> columns = rows.outputs();
        List<NamedExpression> shown = columns.subList(0, items.size());
        PlanStep plan = rows;
        if (select.distinct()) {
            List<AggregateCall> sortKeys = columns.subList(shown.size(), columns.size()).stream()
                    .map(column -> AggregateCall.of("any", column.value()))
                    .toList();
            plan = AggregateStep.of(
                    plan,
                    shown.stream().map(NamedExpression::value).toList(),
                    sortKeys,
                    columns.stream().map(NamedExpression::name).toList());
        }
        if (!order.isEmpty()) {
            plan = new SortStep(plan, order);
        }
        LimitBy limitBy = select.limitBy();
        if (limitBy != null) {
            plan = new LimitByStep(plan, limitKeys, limitBy.count());
        }
        return ProjectStep.of(LimitStep.of(plan, select.limit(), select.offset()), shown);
    }

    /** Returns the keys of ORDER BY as positions in {@code values}, appending those that are not yet there. */
    private List<SortStep.Key> sortKeys(List<Expression> values) {
        List<SortStep.Key> keys = new ArrayList<>();
        for (Select.Order order : select.orderBy()) {
            for (Expression key : keys(order.key())) {
                source.checkOrderable(key, ErrorCode.ILLEGAL_COLUMN, "ORDER BY");
                keys.add(new SortStep.Key(positionOrAdd(key, values), order.descending(), order.nullsFirst()));
            }
        }
        return keys;
    }

    private static int positionOrAdd(Expression key, List<Expression> values) {
        if (!values.contains(key)) {
            values.add(key);
        }
        return values.indexOf(key);
    }

    /**
     * Expands a key of GROUP BY, ORDER BY or LIMIT BY. ALL gives every item, a number gives the item at that position,
     * and a tuple gives its elements.
     */
    private List<Expression> keys(Expression key) {
        if (key instanceof Asterisk) {
            return items.stream().map(NamedExpression::value).toList();
        }
        if (key instanceof NumberLiteral number && number.text().matches("-?[0-9]{1,18}")) {
            long written = Long.parseLong(number.text());
            long position = written < 0 ? items.size() + written + 1 : written;
            if (position < 1 || position > items.size()) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        "There is no column " + written + " among the query's " + items.size());
            }
            return List.of(items.get((int) position - 1).value());
        }
        List<Expression> elements = ExpressionTrees.flatten("tuple", resolver.resolve(key));
        return elements.isEmpty() ? List.of(ExpressionTrees.number(0)) : elements;
    }

    private static UnaryOperator<Expression> overGroups(Map<Expression, Expression> columns) {
        // A constant key stays as written, since some functions take only constants.
        columns.keySet().removeIf(key -> !AggregateCall.isCall(key) && ExpressionTrees.isConstant(key));
        return expression -> overGroups(expression, columns);
    }

    private static Expression overGroups(Expression expression, Map<Expression, Expression> columns) {
        Expression column = columns.get(expression);
        if (column == null && expression instanceof Identifier loose) {
            throw ErrorCode.NOT_AN_AGGREGATE.exception(
                    "The column " + loose.name() + " is neither in GROUP BY nor inside an aggregate function");
        }
        return column != null ? column : ExpressionTrees.mapChildren(expression, child -> overGroups(child, columns));
    }
}
