package io.shardgate.query.prune;

import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Drops the parts in which no row can meet a condition. It goes by the parts' partitions first, and asks for the bounds
 * of columns only in the parts that are left.
 *
 * <p>Every test is evaluated by the functions that evaluate the rows, for all parts at once. One that fails, or that
 * this class does not understand, rules nothing out.
 */
public final class PartFilter {
    public static final Field PARTITION_ID = new Field("_partition_id", SimpleType.STRING);

    private final List<Field> columns;
    private final List<Expression> partitionKey;

    public PartFilter(List<Field> columns, List<Expression> partitionKey) {
        this.columns = columns;
        this.partitionKey = partitionKey.stream().map(PartFilter::canonical).toList();
    }

    /** Returns the parts that may have a row for which the condition is true, in their order. */
    public <P extends PartSummary> List<P> keep(List<P> parts, Expression condition) {
        Expression canonical = canonical(condition);
        List<P> inPartitions = keep(parts, canonical, false);
        return inPartitions.isEmpty() ? inPartitions : keep(inPartitions, canonical, true);
    }

    private <P extends PartSummary> List<P> keep(List<P> parts, Expression condition, boolean usesBounds) {
        PartitionValues partitions = new PartitionValues(columns, partitionKey, parts);
        ColumnRanges ranges = new ColumnRanges(usesBounds ? columns : List.of(), parts);
        return new Analysis(partitions, ranges, parts.size())
                .of(condition).mayBeTrue().stream().mapToObj(parts::get).toList();
    }

    /** Spells each function and column in one way, so that equal expressions are equal trees. */
    private static Expression canonical(Expression expression) {
        if (expression instanceof Identifier column) {
            return Identifier.of(column.name());
        }
        Expression mapped = ExpressionTrees.mapChildren(expression, PartFilter::canonical);
        return mapped instanceof Call call
                ? new Call(CompiledExpression.canonicalFunctionName(call.function()), call.arguments())
                : mapped;
    }

    private record Analysis(PartitionValues partitions, ColumnRanges ranges, int parts) {
        Possibilities of(Expression condition) {
            Call call = condition instanceof Call written
                    ? written
                    : Call.of("notEquals", condition, ExpressionTrees.number(0));
            List<Expression> arguments = call.arguments();
            return switch (call.function()) {
                case "and" ->
                    arguments.stream().map(this::of).reduce(Possibilities::and).orElseGet(this::unknown);
                case "or" ->
                    arguments.stream().map(this::of).reduce(Possibilities::or).orElseGet(this::unknown);
                case "not" -> of(arguments.get(0)).not();
                default -> attempt(() -> partitions.evaluate(call).orElseGet(() -> ofTest(call)));
            };
        }

        private Possibilities ofTest(Call test) {
            List<Expression> sides = test.arguments();
            return switch (test.function()) {
                case "isNull" -> ranges.of(sides.get(0)).map(Ranges::isNull).orElseGet(this::unknown);
                case "isNotNull" -> ofTest(new Call("isNull", sides)).not();
                case "equals" -> withConstant(sides, this::equal, this::equal);
                case "notEquals" -> ofTest(new Call("equals", sides)).not();
                case "less" -> withConstant(sides, below("less"), above("greater"));
                case "lessOrEquals" -> withConstant(sides, below("lessOrEquals"), above("greaterOrEquals"));
                case "greater" -> withConstant(sides, above("greater"), below("less"));
                case "greaterOrEquals" -> withConstant(sides, above("greaterOrEquals"), below("lessOrEquals"));
                case "in" -> ExpressionTrees.isConstant(sides.get(1)) ? in(sides.get(0), listOf(sides)) : unknown();
                case "notIn" -> ofTest(new Call("in", sides)).not();
                default -> unknown();
            };
        }

        /** Each of the two tests takes the side that varies, and then the constant. */
        private Possibilities withConstant(List<Expression> sides, Test onTheRight, Test onTheLeft) {
            if (ExpressionTrees.isConstant(sides.get(1))) {
                return onTheRight.apply(sides.get(0), sides.get(1));
            }
            return ExpressionTrees.isConstant(sides.get(0)) ? onTheLeft.apply(sides.get(1), sides.get(0)) : unknown();
        }

        private Test below(String comparison) {
            return (value, constant) -> ranges.of(value)
                    .map(range -> range.isBelow(comparison, constant))
                    .orElseGet(this::unknown);
        }

        private Test above(String comparison) {
            return (value, constant) -> ranges.of(value)
                    .map(range -> range.isAbove(comparison, constant))
                    .orElseGet(this::unknown);
        }

        private Possibilities equal(Expression value, Expression constant) {
            List<Expression> values = elementsOf(value);
            List<Expression> constants = elementsOf(constant);
            if (values.size() > 1 && values.size() == constants.size()) {
                return allOf(values.size(), i -> Call.of("equals", values.get(i), constants.get(i)));
            }
            return ranges.of(value)
                    .map(range -> range.isEqualTo(constant))
                    .orElseGet(this::unknown)
                    .narrowedBy(attempt(() -> partitions.whereEqual(value, constant)));
        }

        private Possibilities in(Expression value, List<Expression> list) {
            List<Expression> values = elementsOf(value);
            if (values.size() > 1) {
                List<List<Expression>> tuples =
                        list.stream().map(Analysis::elementsOf).toList();
                return tuples.stream().allMatch(tuple -> tuple.size() == values.size()) && areScalars(values)
                        ? allOf(values.size(), i -> Call.of("in", values.get(i), nth(tuples, i)))
                        : unknown();
            }
            return ranges.of(value)
                    .map(range -> range.isIn(list))
                    .orElseGet(this::unknown)
                    .narrowedBy(attempt(() -> partitions.whereIn(value, list)));
        }

        /** Tuples can be equal only if the elements at each position are. */
        private Possibilities allOf(int positions, IntFunction<Expression> test) {
            return of(new Call(
                            "and", IntStream.range(0, positions).mapToObj(test).toList()))
                    .asNecessary(parts);
        }

        private boolean areScalars(List<Expression> values) {
            return values.stream()
                    .allMatch(value ->
                            partitions.typeOf(value).baseType().children().isEmpty());
        }

        private Possibilities attempt(Supplier<Possibilities> analysis) {
            try {
                return analysis.get();
            } catch (ShardgateException cannotTell) {
                // A function may refuse a bound or a constant that no row of the query reaches.
                return unknown();
            }
        }

        private Possibilities unknown() {
            return Possibilities.unknown(parts);
        }

        private static Expression nth(List<List<Expression>> tuples, int position) {
            return new Call(
                    "tuple", tuples.stream().map(tuple -> tuple.get(position)).toList());
        }

        private static List<Expression> listOf(List<Expression> sides) {
            return sides.get(1) instanceof Call list && list.function().equals("array")
                    ? list.arguments()
                    : elementsOf(sides.get(1));
        }

        private static List<Expression> elementsOf(Expression value) {
            return value instanceof Call tuple && tuple.function().equals("tuple") ? tuple.arguments() : List.of(value);
        }
    }

    private interface Test {
        Possibilities apply(Expression value, Expression constant);
    }
}
