package io.shardgate.function.expression;

import static io.shardgate.type.SimpleType.BOOL;
import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionDependencies;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.scalar.TypeConversionFunctions;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.BoolLiteral;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.NullLiteral;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;

/** Turns an expression into nodes, noting what it needs. */
public final class ExpressionBinder {
    private final List<Field> fields;
    private final List<String> inputs = new ArrayList<>();
    private final List<Call> randomCalls = new ArrayList<>();
    private boolean usesClock;
    private int calls;
    private int depth;

    ExpressionBinder(List<Field> fields) {
        this.fields = fields;
    }

    ExpressionDependencies needs() {
        return new ExpressionDependencies(
                Collections.unmodifiableSet(new LinkedHashSet<>(inputs)), usesClock, !randomCalls.isEmpty());
    }

    ExpressionNode bind(Expression expression) {
        if (expression instanceof Call call) {
            return call(CallRewriter.rewrite(call));
        } else if (expression instanceof Identifier identifier) {
            return column(identifier.name());
        } else if (expression instanceof Cast cast) {
            return TypeConversionFunctions.cast(bind(cast.value()), cast.type());
        } else if (expression instanceof Aliased aliased) {
            return bind(aliased.value());
        } else if (expression instanceof NumberLiteral number) {
            return NumericValues.literal(number.text());
        } else if (expression instanceof StringLiteral string) {
            return ExpressionNode.constant(string.value());
        } else if (expression instanceof BoolLiteral bool) {
            return ExpressionNode.constant(BOOL, bool.value() ? 1 : 0);
        } else if (expression instanceof NullLiteral) {
            return ExpressionNode.defaultOf(TypeTraits.NULL);
        }
        throw ErrorCode.NOT_IMPLEMENTED.exception(SqlPrinter.print(expression) + " cannot be used here");
    }

    public void noteClock() {
        usesClock = true;
    }

    /** As in ClickHouse, calls that are written alike are one call: {@code rand(1)} and {@code rand(2)} are two. */
    public int positionOfRandom(Call call) {
        return indexIn(randomCalls, call);
    }

    private ExpressionNode call(Call call) {
        FunctionRegistry.ScalarFunction function = FunctionRegistry.STANDARD.find(call.function());
        ExpressionLimits.checkSteps(++calls);
        ExpressionLimits.checkDepth(++depth);
        List<ExpressionNode> arguments = new ArrayList<>(call.arguments().size());
        for (Expression argument : call.arguments()) {
            arguments.add(bind(argument));
        }
        depth--;
        return function.bind(new FunctionArguments(call, arguments, this));
    }

    private ExpressionNode column(String name) {
        for (Field field : fields) {
            if (field.name().equals(name)) {
                int index = indexIn(inputs, name);
                return ExpressionNode.varying(field.type(), rows -> rows.column(index));
            }
        }
        String known = fields.stream().limit(20).map(Field::name).collect(joining(", "));
        throw ErrorCode.UNKNOWN_IDENTIFIER.exception("Unknown column " + SqlPrinter.quoteIdentifier(name)
                + (fields.isEmpty() ? "" : ". There are " + known + (fields.size() > 20 ? " and more" : "")));
    }

    private static <T> int indexIn(List<T> seen, T item) {
        if (!seen.contains(item)) {
            seen.add(item);
        }
        return seen.indexOf(item);
    }
}
