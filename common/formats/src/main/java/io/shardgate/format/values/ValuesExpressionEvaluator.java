package io.shardgate.format.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.InputContext;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.function.expression.DefaultTimeZone;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.Utf8;
import io.shardgate.type.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Evaluates the values of the Values format that are SQL expressions rather than literals, such as {@code now()}. */
final class ValuesExpressionEvaluator {

    private static final Block ONE_ROW = new Block(List.of(), List.of(), 1);

    private final InputContext context;

    ValuesExpressionEvaluator(InputContext context) {
        this.context = context;
    }

    /** Returns the expression's value as a one-row column of the given type, or null if the value is NULL. */
    @Nullable
    Column evaluate(byte[] text, int from, int to, DataType type) {
        int maxBytes = context.limits().statementBytes();
        if (to - from > maxBytes) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("An expression is longer than " + maxBytes
                    + " bytes (shardgate.limits.statement). Write the value as a literal");
        } else if (!Utf8.isValid(text, from, to)) {
            throw ParseErrors.invalidValue(ErrorCode.INCORRECT_DATA, type, text, from, to, "it is not UTF-8");
        }
        context.reserveMemory().accept(SqlParser.heapFor(to - from));
        try {
            Expression parsed = SqlParser.expression(new String(text, from, to - from, UTF_8), context.parameters());
            CompiledExpression written =
                    CompiledExpression.compile(DefaultTimeZone.apply(context.timeZone(), parsed, List.of()), List.of());
            CompiledExpression compiled =
                    written.type().isNullable() ? written : written.castForInsert(type.baseType());
            Column value = compiled.evaluate(ONE_ROW, EvaluationContext.random(context.now(), 1));
            if (value instanceof NullableColumn nullable) {
                return nullable.isNull(0)
                        ? null
                        : InsertCast.cast(nullable.values(), compiled.type().baseType(), type);
            }
            return InsertCast.cast(value, compiled.type(), type);
        } catch (ShardgateException refused) {
            throw ParseErrors.invalidValue(refused.code(), type, text, from, to, refused.message());
        }
    }
}
