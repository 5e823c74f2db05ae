package io.shardgate.sql.parser;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.LambdaParameter;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.Expression.Subquery;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Select.From;
import io.shardgate.sql.ast.Select.FromArrayJoin;
import io.shardgate.sql.ast.Select.FromFunction;
import io.shardgate.sql.ast.Select.FromJoin;
import io.shardgate.sql.ast.Select.FromSubquery;
import io.shardgate.sql.ast.Select.FromTable;
import io.shardgate.sql.ast.Select.FromUnion;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Limits the depth and size of a syntax tree, so that code may walk it recursively and its printed text can be parsed
 * again. A limit on the SQL's length is not enough, because BETWEEN, CASE and named subqueries copy parts of the tree.
 */
final class AstLimits {
    static final int MAX_DEPTH = 64;
    static final int MAX_TOKENS = 300_000;

    private static final int CHARACTERS_PER_TOKEN = 16;

    /** Counts at least as many tokens as the printed text of the tree has. */
    private long tokens;

    private AstLimits() {}

    static Expression checked(Expression expression) {
        new AstLimits().item(expression, 0);
        return expression;
    }

    static Select checked(Select select) {
        new AstLimits().select(select, 0);
        return select;
    }

    static ShardgateException tooDeep() {
        return ErrorCode.TOO_DEEP_AST.exception("The SQL is nested more than " + MAX_DEPTH
                + " levels deep. Each arithmetic operator of a chain is a level: group a long one with parentheses");
    }

    static ShardgateException tooBig() {
        return ErrorCode.TOO_BIG_AST.exception("The SQL has more than " + MAX_TOKENS + " elements once it is expanded");
    }

    private void item(@Nullable Expression item, int depth) {
        if (item instanceof Aliased aliased) {
            count(2, aliased.alias(), depth);
            expression(aliased.value(), depth);
        } else if (item != null) {
            expression(item, depth);
        }
    }

    private void expression(Expression expression, int depth) {
        if (expression instanceof Call call) {
            count(4, call.function(), depth);
            call.arguments().forEach(argument -> item(argument, depth + 1));
        } else if (expression instanceof Cast cast) {
            count(7, cast.type().toString(), depth);
            expression(cast.value(), depth + 1);
        } else if (expression instanceof Lambda lambda) {
            lambda.parameters().forEach(parameter -> count(5, parameter, depth));
            expression(lambda.body(), depth + 1);
        } else if (expression instanceof LambdaParameter parameter) {
            count(2, parameter.name(), depth);
        } else if (expression instanceof Aliased) {
            item(expression, depth + 1);
        } else if (expression instanceof Subquery subquery) {
            select(subquery.select(), depth + 1);
        } else if (expression instanceof Identifier identifier) {
            identifier
                    .parts()
                    .forEach(part -> count(part.startsWith(":") || part.startsWith("^") ? 3 : 2, part, depth));
        } else if (expression instanceof Expression.Asterisk asterisk) {
            count(5, asterisk.qualifier(), depth);
            asterisk.except().forEach(name -> count(2, name, depth));
            asterisk.replace().forEach(replacement -> item(replacement, depth + 1));
        } else if (expression instanceof NumberLiteral number) {
            count(2, number.text(), depth);
        } else {
            count(2, expression instanceof StringLiteral string ? string.value() : "", depth);
        }
    }

    private void select(Select select, int depth) {
        count(32 + 3 * select.orderBy().size(), "", depth);
        Stream.of(select.with(), select.items(), select.groupBy())
                .flatMap(List::stream)
                .forEach(item -> item(item, depth));
        item(select.where(), depth);
        item(select.having(), depth);
        select.orderBy().forEach(order -> item(order.key(), depth));
        Stream.ofNullable(select.limitBy()).forEach(limit -> limit.keys().forEach(key -> item(key, depth)));
        from(select.from(), depth);
    }

    private void from(@Nullable From from, int depth) {
        count(8, from instanceof FromTable table ? table.name().toString() : "", depth);
        if (from instanceof FromFunction function) {
            expression(function.call(), depth);
        } else if (from instanceof FromSubquery subquery) {
            select(subquery.select(), depth + 1);
        } else if (from instanceof FromUnion union) {
            union.selects().forEach(select -> select(select, depth + 1));
        } else if (from instanceof FromArrayJoin join) {
            from(join.left(), depth + 1);
            join.arrays().forEach(array -> item(array, depth));
        } else if (from instanceof FromJoin join) {
            join.using().forEach(name -> count(2, name, depth));
            from(join.left(), depth + 1);
            from(join.right(), depth + 1);
            item(join.on(), depth);
        }
    }

    private void count(int more, String text, int depth) {
        tokens += more + text.length() / CHARACTERS_PER_TOKEN;
        if (depth > MAX_DEPTH) {
            throw tooDeep();
        }
        if (tokens > MAX_TOKENS) {
            throw tooBig();
        }
    }
}
