package io.shardgate.sql.ast;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The syntax tree of a query. A clause that the query leaves out is null or empty.
 *
 * @param with the {@code WITH expression AS name} items
 * @param groupBy the keys; here and in ORDER BY, an asterisk stands for {@code ALL}
 */
public record Select(
        List<Expression.Aliased> with,
        boolean distinct,
        List<Expression> items,
        @Nullable From from,
        @Nullable Expression where,
        List<Expression> groupBy,
        @Nullable Expression having,
        List<Order> orderBy,
        @Nullable LimitBy limitBy,
        OptionalLong limit,
        long offset) {

    public Select withDefinitions(List<Expression.Aliased> changed) {
        return new Select(changed, distinct, items, from, where, groupBy, having, orderBy, limitBy, limit, offset);
    }

    /** Returns a query that skips rows of this one's result, and gives at most {@code most} of the rest. */
    public Select slice(long skipped, OptionalLong most) {
        OptionalLong remaining = LongStream.concat(
                        limit.stream().map(rows -> Math.max(0, rows - skipped)), most.stream())
                .min();
        long start = Math.min(offset, Long.MAX_VALUE - skipped) + skipped;
        return new Select(with, distinct, items, from, where, groupBy, having, orderBy, limitBy, remaining, start);
    }

    public record Order(Expression key, boolean descending, boolean nullsFirst) {}

    /** {@code LIMIT count BY keys}, and {@code DISTINCT ON (keys)} with a count of 1. */
    public record LimitBy(long count, List<Expression> keys) {}

    /** The FROM clause. An alias is empty if the query gives none. */
    public sealed interface From {}

    public record FromTable(TableName name, String alias, boolean isFinal) implements From {}

    public record FromFunction(Expression.Call call, String alias) implements From {
        /** The arguments of {@code viewIfPermitted(query ELSE null('columns'))} are the query and the string. */
        public static final String VIEW_IF_PERMITTED = "viewIfPermitted";
    }

    public record FromSubquery(Select select, String alias) implements From {}

    /** {@code UNION ALL}, which the parser wraps in {@code SELECT * FROM (…)}. */
    public record FromUnion(List<Select> selects, String alias) implements From {}

    /**
     * @param usesNulls the {@code join_use_nulls} of a subquery around the join, if one sets it. It is not printed, and
     *     always empty in a view
     */
    public record FromJoin(
            JoinKind kind,
            From left,
            From right,
            @Nullable Expression on,
            List<String> using,
            Optional<Boolean> usesNulls)
            implements From {}

    /** ARRAY JOIN, or LEFT ARRAY JOIN if {@code keepsEmpty}. */
    public record FromArrayJoin(From left, List<Expression> arrays, boolean keepsEmpty) implements From {}

    public enum JoinKind {
        INNER,
        LEFT,
        RIGHT,
        FULL,
        CROSS
    }
}
