package io.shardgate.schema.ttl;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The time and the condition of one TTL rule, compiled. */
final class ExpiryTime {
    private static final long SECONDS_IN_DAY = 86_400;

    private final CompiledExpression time;
    private final @Nullable CompiledExpression where;

    ExpiryTime(Expression time, @Nullable Expression where, List<Field> fields) {
        this.time = compileTime(time, fields);
        this.where = where == null ? null : compileCondition(where, fields);
    }

    Stream<String> inputs() {
        return Stream.concat(time.inputs().stream(), where == null ? Stream.empty() : where.inputs().stream());
    }

    /**
     * Returns the second at which the rule applies to each row. As in ClickHouse, it never applies at time 0. Nor does it
     * to a row whose time or condition cannot be computed.
     */
    long[] secondsOf(Block rows) {
        return seconds(expression -> new TolerantEvaluator(expression.type(), some -> evaluate(expression, some))
                .evaluate(rows.withoutColumns(name -> !expression.inputs().contains(name))));
    }

    long[] secondsOrThrow(Block rows) {
        return seconds(expression -> evaluate(expression, rows));
    }

    private long[] seconds(Function<CompiledExpression, Column> valuesOf) {
        LongColumn times = (LongColumn) valuesOf.apply(time);
        DataType type = time.type().baseType();
        long secondsInUnit = type instanceof SimpleType ? SECONDS_IN_DAY : 1;
        long ticksInSecond = type instanceof DateTime64Type precise ? precise.ticksPerSecond() : 1;
        long[] seconds = new long[times.size()];
        for (int row = 0; row < seconds.length; row++) {
            long value = times.get(row);
            seconds[row] = value == 0 ? DueTimes.NEVER : Math.max(1, value * secondsInUnit / ticksInSecond);
        }
        if (where != null) {
            Column matches = valuesOf.apply(where);
            NullableColumn nullable = matches instanceof NullableColumn some ? some : null;
            LongColumn values = (LongColumn) (nullable == null ? matches : nullable.values());
            for (int row = 0; row < seconds.length; row++) {
                if (values.get(row) == 0 || (nullable != null && nullable.isNull(row))) {
                    seconds[row] = DueTimes.NEVER;
                }
            }
        }
        return seconds;
    }

    private static Column evaluate(CompiledExpression expression, Block rows) {
        return expression.evaluate(rows, EvaluationContext.random(Instant.EPOCH, rows.rows()));
    }

    static CompiledExpression compileTime(Expression expression, List<Field> fields) {
        CompiledExpression time = CompiledExpression.compile(expression, fields);
        if (time.inputs().isEmpty() || time.usesClock() || time.usesRandomness()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The TTL " + SqlPrinter.print(expression)
                    + " must depend on the row's columns, and on nothing else. To count from the insert, give the"
                    + " table a column with DEFAULT now()");
        }
        DataType type = time.type().withoutLowCardinality();
        if (type != SimpleType.DATE
                && type != SimpleType.DATE32
                && !(type instanceof DateTimeType)
                && !(type instanceof DateTime64Type)) {
            throw ErrorCode.BAD_TTL_EXPRESSION.exception("The TTL " + SqlPrinter.print(expression) + " has the type "
                    + type + ", and must be a Date, Date32, DateTime or DateTime64"
                    + (type.isNullable() ? ". Use ifNull(…, toDateTime(0)) to keep the rows with NULL" : ""));
        }
        return time;
    }

    private static CompiledExpression compileCondition(Expression expression, List<Field> fields) {
        CompiledExpression condition = CompiledExpression.compile(expression, fields);
        if (condition.usesClock() || condition.usesRandomness()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("A TTL whose condition depends on the clock or on chance, as "
                    + SqlPrinter.print(expression) + " does, is not supported. Put the time before WHERE, and take a"
                    + " sample by a hash");
        }
        DataType type = condition.type().baseType();
        if (type != SimpleType.BOOL && !(type.isInteger() && type.newColumn() instanceof LongColumn)) {
            throw ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER.exception(
                    "The TTL's WHERE " + SqlPrinter.print(expression) + " has the type " + condition.type()
                            + ", and must be a condition, such as a comparison");
        }
        return condition;
    }
}
