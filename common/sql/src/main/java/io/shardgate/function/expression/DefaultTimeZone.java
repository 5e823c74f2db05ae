package io.shardgate.function.expression;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.Field;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes an expression mean what it does on a server whose time zone is not UTC. Our functions take UTC wherever nothing
 * names a zone, so the server's is written into those places.
 */
public final class DefaultTimeZone {
    private static final Pattern ABOUT_TIME = Pattern.compile("(?i)date|time|now|today|yesterday|toStartOf|toRelative");

    /** The functions that need a zone although they may neither take nor give a DateTime. */
    private static final Pattern NEEDS_ZONE = Pattern.compile(
            "(?i)toUnixTimestamp|from_?UnixTime(stamp)?|date_?Diff|timestamp_?Diff|age|toRelative(Hour|Minute|Second)Num"
                    + "|formatDateTime|date_format");

    private final ZoneId zone;
    private final List<Field> fields;

    private DefaultTimeZone(ZoneId zone, List<Field> fields) {
        this.zone = zone;
        this.fields = fields;
    }

    /**
     * Throws if some part of the expression would still be computed in UTC.
     *
     * @param fields the columns that it may read, whose times all have a zone
     */
    public static Expression apply(ZoneId zone, Expression expression, List<Field> fields) {
        return zone.equals(ZoneOffset.UTC) ? expression : new DefaultTimeZone(zone, fields).rewrite(expression);
    }

    private Expression rewrite(Expression expression) {
        if (expression instanceof Call call) {
            return checked(rewriteCall(call), call);
        } else if (expression instanceof Cast cast) {
            return checked(rewriteCast(rewrite(cast.value()), cast.type()), cast);
        } else if (expression instanceof Aliased aliased) {
            return rewrite(aliased.value());
        } else if (expression instanceof Lambda
                && ABOUT_TIME.matcher(SqlPrinter.print(expression)).find()) {
            throw refusal(expression);
        }
        return expression;
    }

    private Expression rewriteCall(Call written) {
        String name = CompiledExpression.canonicalFunctionName(written.function());
        if (name.equalsIgnoreCase("today") || name.equalsIgnoreCase("yesterday")) {
            Call today = Call.of("toDate", withZone(Call.of("now")));
            return name.equalsIgnoreCase("today") ? today : Call.of("minus", today, new NumberLiteral("1"));
        }
        Call call = new Call(
                written.function(),
                written.arguments().stream().map(this::rewrite).toList());
        if (CallRewriter.isArgumentOnly(call)) {
            return call;
        }
        List<Expression> arguments = call.arguments();
        if (name.equalsIgnoreCase("now64") && arguments.isEmpty()) {
            return withZone(Call.of("now64", new NumberLiteral("3")));
        }
        if (name.matches("(?i)from_?UnixTime(stamp)?") && arguments.size() == 1) {
            return withZone(new Call("toDateTime", arguments));
        }
        DataType type = typeOf(call);
        if (isDate(type)
                && name.matches("(?i)(to|accurate|_?cast).*")
                && !arguments.isEmpty()
                && mayBeSeconds(arguments.get(0))) {
            if (!name.matches("toDate(32)?")) {
                throw refusal(written);
            }
            return arguments.size() == 1 ? withZone(call) : call;
        }
        if (lacksZone(type) && name.matches("(add|subtract)[A-Z]\\w+|plus|minus")) {
            throw refusal(written);
        }
        boolean needsZone = NEEDS_ZONE.matcher(name).matches();
        if (needsZone && arguments.stream().map(this::typeOf).anyMatch(DefaultTimeZone::isDate)) {
            throw refusal(written);
        }
        boolean hasNoZone = needsZone && arguments.stream().noneMatch(this::givesZone);
        return (lacksZone(type) || hasNoZone) ? withZone(call) : call;
    }

    private Expression rewriteCast(Expression value, DataType type) {
        DataType base = type.baseType();
        if (isDate(type) && mayBeSeconds(value)) {
            return new Cast(withZone(Call.of("to" + base, value)), type);
        }
        if (!lacksZone(type) || !type.children().isEmpty()) {
            return new Cast(value, type);
        }
        // As in ClickHouse, a time keeps the zone that it has.
        ZoneId own = requireNonNullElse(zoneOf(typeOf(value).baseType()), zone);
        DataType zoned =
                base instanceof DateTime64Type fine ? new DateTime64Type(fine.precision(), own) : new DateTimeType(own);
        return new Cast(value, type.isNullable() ? new NullableType(zoned) : zoned);
    }

    /** A large number is a time, whose date depends on the zone, and a small one is a day. */
    private boolean mayBeSeconds(Expression value) {
        return typeOf(value).baseType() instanceof SimpleType simple && (simple.isFloat() || simple.isInteger());
    }

    private static boolean isDate(DataType type) {
        return type.baseType() == SimpleType.DATE || type.baseType() == SimpleType.DATE32;
    }

    private Expression checked(Expression rewritten, Expression written) {
        if (rewritten instanceof Call call && CallRewriter.isArgumentOnly(call)) {
            return rewritten;
        }
        try {
            if (!lacksZone(typeOf(rewritten))) {
                return rewritten;
            }
        } catch (ShardgateException takesNoZone) {
            throw refusal(written);
        }
        throw refusal(written);
    }

    private Call withZone(Call call) {
        return new Call(
                call.function(),
                Stream.concat(call.arguments().stream(), Stream.of(new StringLiteral(zone.getId())))
                        .toList());
    }

    private boolean givesZone(Expression argument) {
        return argument instanceof StringLiteral text
                ? ZoneId.getAvailableZoneIds().contains(text.value())
                : zoneOf(typeOf(argument).baseType()) != null;
    }

    private DataType typeOf(Expression expression) {
        return CompiledExpression.compile(expression, fields).type();
    }

    private static boolean lacksZone(DataType type) {
        return type.leaves()
                .anyMatch(leaf ->
                        (leaf instanceof DateTimeType || leaf instanceof DateTime64Type) && zoneOf(leaf) == null);
    }

    private static @Nullable ZoneId zoneOf(DataType type) {
        return type instanceof DateTimeType time
                ? time.declaredZone()
                : type instanceof DateTime64Type fine ? fine.declaredZone() : null;
    }

    private ShardgateException refusal(Expression expression) {
        return ErrorCode.NOT_IMPLEMENTED.exception(
                SqlPrinter.print(expression) + " cannot be computed in the server's time zone, " + zone
                        + ". Convert the value with toDateTime first");
    }
}
