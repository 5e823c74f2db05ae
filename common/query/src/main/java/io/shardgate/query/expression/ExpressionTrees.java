package io.shardgate.query.expression;

import static java.util.stream.Collectors.toSet;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.Subquery;
import io.shardgate.sql.ast.RowNumber;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Traverses and rewrites expression trees. A subquery counts as a leaf. */
public final class ExpressionTrees {
    private static final Set<String> RANDOM =
            Set.of("rand", "rand64", "randCanonical", "generateUUIDv4", "generateUUIDv7");

    private ExpressionTrees() {}

    public static List<Expression> children(Expression expression) {
        if (expression instanceof Call call) {
            return call.arguments();
        }
        if (expression instanceof Cast cast) {
            return List.of(cast.value());
        }
        if (expression instanceof Lambda lambda) {
            return List.of(lambda.body());
        }
        if (expression instanceof Expression.Asterisk asterisk) {
            return List.copyOf(asterisk.replace());
        }
        return expression instanceof Aliased aliased ? List.of(aliased.value()) : List.of();
    }

    /** Returns every node of the trees, breadth first. */
    public static Stream<Expression> nodes(Collection<? extends Expression> roots) {
        List<Expression> nodes = new ArrayList<>(roots);
        for (int i = 0; i < nodes.size(); i++) {
            nodes.addAll(children(nodes.get(i)));
        }
        return nodes.stream();
    }

    public static int depth(Expression root) {
        int deepest = 0;
        for (Expression child : children(root)) {
            deepest = Math.max(deepest, depth(child));
        }
        return deepest + 1;
    }

    public static boolean contains(Expression root, Predicate<Expression> test) {
        return nodes(List.of(root)).anyMatch(test);
    }

    public static Set<String> columns(Collection<? extends Expression> roots) {
        return nodes(roots)
                .filter(Identifier.class::isInstance)
                .map(node -> ((Identifier) node).name())
                .collect(toSet());
    }

    /** Returns a copy of the expression with {@code change} applied to each of its direct children. */
    public static Expression mapChildren(Expression expression, UnaryOperator<Expression> change) {
        if (expression instanceof Call call) {
            List<Expression> arguments = new ArrayList<>();
            for (Expression argument : call.arguments()) {
                arguments.add(change.apply(argument));
            }
            return new Call(call.function(), arguments);
        }
        if (expression instanceof Lambda lambda) {
            return new Lambda(lambda.parameters(), change.apply(lambda.body()));
        }
        return expression instanceof Cast cast ? new Cast(change.apply(cast.value()), cast.type()) : expression;
    }

    /** Replaces the outermost subexpressions that are keys of the map. */
    public static Expression substitute(Expression expression, Map<Expression, Expression> replacements) {
        Expression replacement = replacements.get(expression);
        return replacement != null ? replacement : mapChildren(expression, child -> substitute(child, replacements));
    }

    /**
     * Flattens nested calls of one function, so that {@code and(a, and(b, c))} gives a, b and c. Any other expression
     * gives itself.
     */
    public static List<Expression> flatten(String function, Expression expression) {
        return expression instanceof Call call && call.function().equals(function)
                ? call.arguments().stream()
                        .flatMap(argument -> flatten(function, argument).stream())
                        .toList()
                : List.of(expression);
    }

    public static Expression and(List<Expression> conditions) {
        return conditions.size() == 1 ? conditions.get(0) : new Call("and", conditions);
    }

    public static Expression number(long value) {
        return new NumberLiteral(Long.toString(value));
    }

    public static boolean isRandom(Expression node) {
        return node instanceof Call call && RANDOM.contains(CompiledExpression.canonicalFunctionName(call.function()));
    }

    public static boolean isArrayJoin(Expression node) {
        return node instanceof Call call
                && call.function().equals("arrayJoin")
                && call.arguments().size() == 1;
    }

    /** Returns whether the node must be computed by a plan step of its own, instead of wherever it is mentioned. */
    public static boolean needsOwnStep(Expression node) {
        return node instanceof Subquery || isRandom(node) || isArrayJoin(node) || RowNumber.isCall(node);
    }

    public static boolean isConstant(Expression expression) {
        return !contains(expression, node -> node instanceof Identifier || needsOwnStep(node));
    }

    /** Evaluates a constant expression to a column of one row. */
    public static Column value(CompiledExpression constant, Instant now) {
        return constant.evaluate(new Block(List.of(), List.of(), 1), EvaluationContext.random(now, 1));
    }
}
