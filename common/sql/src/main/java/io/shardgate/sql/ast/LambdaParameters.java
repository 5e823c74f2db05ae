package io.shardgate.sql.ast;

import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.LambdaParameter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds and renames the parameters of lambdas. A subquery is a leaf, since no parameter reaches into one. */
public final class LambdaParameters {
    private LambdaParameters() {}

    /** Returns the parameters that the expression reads, and that belong to a lambda around it. */
    public static Set<String> freeIn(Expression expression) {
        Set<String> free = new HashSet<>();
        if (expression instanceof LambdaParameter parameter) {
            free.add(parameter.name());
        }
        for (Expression child : children(expression)) {
            free.addAll(freeIn(child));
        }
        if (expression instanceof Lambda lambda) {
            lambda.parameters().forEach(free::remove);
        }
        return free;
    }

    /**
     * Renames each parameter that has the name of a column in the lambda's body, and so would hide it in SQL text. That
     * happens only after a rewrite has put a column there.
     */
    static Lambda withoutHiddenColumns(Lambda lambda) {
        Set<String> columns = new HashSet<>();
        Set<String> taken = new HashSet<>();
        collectNames(lambda, columns, taken);
        Lambda renamed = lambda;
        for (String parameter : lambda.parameters()) {
            if (columns.contains(parameter)) {
                String fresh = parameter;
                while (columns.contains(fresh) || !taken.add(fresh)) {
                    fresh += "_";
                }
                List<String> parameters = new ArrayList<>(renamed.parameters());
                Collections.replaceAll(parameters, parameter, fresh);
                renamed = new Lambda(parameters, rename(renamed.body(), parameter, fresh));
            }
        }
        return renamed;
    }

    private static void collectNames(Expression expression, Set<String> columns, Set<String> parameters) {
        if (expression instanceof Identifier identifier) {
            columns.add(identifier.parts().get(0));
        } else if (expression instanceof LambdaParameter parameter) {
            parameters.add(parameter.name());
        } else if (expression instanceof Lambda lambda) {
            parameters.addAll(lambda.parameters());
        }
        for (Expression child : children(expression)) {
            collectNames(child, columns, parameters);
        }
    }

    private static Expression rename(Expression expression, String from, String to) {
        if (expression instanceof Call call) {
            return new Call(
                    call.function(),
                    call.arguments().stream()
                            .map(argument -> rename(argument, from, to))
                            .toList());
        } else if (expression instanceof Cast cast) {
            return new Cast(rename(cast.value(), from, to), cast.type());
        } else if (expression instanceof Aliased aliased) {
            return new Aliased(rename(aliased.value(), from, to), aliased.alias());
        } else if (expression instanceof Lambda inner && !inner.parameters().contains(from)) {
            return new Lambda(inner.parameters(), rename(inner.body(), from, to));
        }
        return expression.equals(new LambdaParameter(from)) ? new LambdaParameter(to) : expression;
    }

    private static List<Expression> children(Expression expression) {
        if (expression instanceof Call call) {
            return call.arguments();
        } else if (expression instanceof Cast cast) {
            return List.of(cast.value());
        } else if (expression instanceof Aliased aliased) {
            return List.of(aliased.value());
        }
        return expression instanceof Lambda lambda ? List.of(lambda.body()) : List.of();
    }
}
