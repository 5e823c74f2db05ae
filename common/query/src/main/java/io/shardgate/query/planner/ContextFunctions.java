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
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Replaces functions such as {@code now()} and {@code currentDatabase()} with constants during planning, so that every
 * shard uses the same value.
 */
public record ContextFunctions(QueryContext context) {
    public Expression bind(Call call) {
        String function = call.function().toLowerCase(Locale.ROOT);
        if (Set.of("now", "now64", "today", "yesterday").contains(function)) {
            return time(CompiledExpression.compile(call, List.of()));
        }
        return switch (call.arguments().isEmpty() ? function : "") {
            case "currentdatabase", "current_database", "database" -> new StringLiteral(context.database());
            case "version" -> new StringLiteral(ServerVersion.TEXT);
            case "displayname" -> new StringLiteral(ServerVersion.DISPLAY_NAME);
            case "currentuser", "current_user", "user" -> new StringLiteral("default");
            case "revision" -> new Cast(ExpressionTrees.number(ServerVersion.REVISION), SimpleType.UINT32);
            case "timezone", "servertimezone" -> new StringLiteral("UTC");
            default -> call;
        };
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
