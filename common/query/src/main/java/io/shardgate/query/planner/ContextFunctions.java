package io.shardgate.query.planner;

import io.shardgate.column.LongColumn;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.settings.ServerVersion;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.SimpleType;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Replaces functions such as {@code now()} and {@code currentDatabase()} with constants during planning, so that every
 * shard uses the same value.
 */
public record ContextFunctions(QueryContext context) {
    private static final Map<String, Function<QueryContext, Expression>> CONSTANTS =
            new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    static {
        define("currentDatabase current_database database", context -> new StringLiteral(context.database()));
        define("version", context -> new StringLiteral(ServerVersion.TEXT));
        define("displayName", context -> new StringLiteral(ServerVersion.DISPLAY_NAME));
        define("currentUser current_user user", context -> new StringLiteral(context.user()));
        define("revision", context -> new Cast(ExpressionTrees.number(ServerVersion.REVISION), SimpleType.UINT32));
        define("timezone serverTimezone", context -> new StringLiteral("UTC"));
    }

    private static void define(String names, Function<QueryContext, Expression> constant) {
        Stream.of(names.split(" ", -1)).forEach(name -> CONSTANTS.put(name, constant));
    }

    /** The functions that describe the server or the session. Only a query can call them. */
    public static Set<String> names() {
        return Collections.unmodifiableSet(CONSTANTS.keySet());
    }

    public Expression bind(Call call) {
        String function = call.function().toLowerCase(Locale.ROOT);
        if (Set.of("now", "now64", "today", "yesterday").contains(function)) {
            return time(CompiledExpression.compile(call, List.of()));
        }
        Function<QueryContext, Expression> constant = call.arguments().isEmpty() ? CONSTANTS.get(function) : null;
        return constant == null ? call : constant.apply(context);
    }

    /** Resolves {@code current_date} and {@code current_timestamp}, which standard SQL writes without parentheses. */
    public Optional<Expression> bare(String name) {
        return name.equalsIgnoreCase("current_date") || name.equalsIgnoreCase("current_timestamp")
                ? Optional.of(bind(Call.of(CompiledExpression.canonicalFunctionName(name))))
                : Optional.empty();
    }

    private Expression time(CompiledExpression clock) {
        long value = ((LongColumn) ExpressionTrees.value(clock, context.now())).get(0);
        if (clock.type() instanceof DateTime64Type precise) {
            long nanos = value * (1_000_000_000 / precise.ticksPerSecond());
            return new Cast(Call.of("fromUnixTimestamp64Nano", ExpressionTrees.number(nanos)), precise);
        }
        return new Cast(ExpressionTrees.number(value), clock.type());
    }
}
