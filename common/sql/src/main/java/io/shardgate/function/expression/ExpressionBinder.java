package io.shardgate.function.expression;

import static io.shardgate.type.SimpleType.BOOL;
import static java.util.stream.Collectors.joining;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.DependencyCollector;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.LambdaFunction;
import io.shardgate.function.eval.NumberLiterals;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.scalar.StandardFunctions;
import io.shardgate.function.scalar.conversion.TypeConversionFunctions;
import io.shardgate.function.scalar.tuple.JsonPaths;
import io.shardgate.function.scalar.tuple.Subcolumns;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.BoolLiteral;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.LambdaParameter;
import io.shardgate.sql.ast.Expression.NullLiteral;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compiles the syntax tree of one expression into {@link ExpressionNode}s: it resolves the names of columns and
 * functions, and records the inputs that the expression reads.
 */
final class ExpressionBinder {
    private final List<Field> fields;
    private final Block constants;
    private final DependencyCollector collector;
    private int calls;
    private int depth;
    private @Nullable LambdaScope scope;

    ExpressionBinder(List<Field> fields, Block constants, DependencyCollector collector) {
        this.constants = constants;
        this.fields = fields;
        this.collector = collector;
    }

    ExpressionNode bind(Expression expression) {
        if (scope != null && !scope.isReadBy(expression)) {
            return scope.capture(bindIn(scope.outer(), expression));
        } else if (expression instanceof Call call) {
            return call(CallRewriter.rewrite(call));
        } else if (expression instanceof LambdaParameter parameter) {
            return parameter(parameter.name());
        } else if (expression instanceof Identifier identifier) {
            return column(identifier.name());
        } else if (expression instanceof Cast cast) {
            return TypeConversionFunctions.cast(bind(cast.value()), cast.type());
        } else if (expression instanceof Aliased aliased) {
            return bind(aliased.value());
        } else if (expression instanceof NumberLiteral number) {
            return NumberLiterals.of(number.text());
        } else if (expression instanceof StringLiteral string) {
            return ExpressionNode.constant(string.value());
        } else if (expression instanceof BoolLiteral bool) {
            return ExpressionNode.constant(BOOL, bool.value() ? 1 : 0);
        } else if (expression instanceof NullLiteral) {
            return ExpressionNode.defaultOf(TypeTraits.NULL);
        }
        throw ErrorCode.NOT_IMPLEMENTED.exception(SqlPrinter.print(expression) + " cannot be used here");
    }

    private ExpressionNode call(Call call) {
        FunctionRegistry.ScalarFunction function = StandardFunctions.REGISTRY.find(call.function());
        ExpressionLimits.checkSteps(++calls);
        ExpressionLimits.checkDepth(++depth);
        List<ExpressionNode> arguments = new ArrayList<>(call.arguments().size());
        LambdaFunction.Unbound lambda = null;
        for (Expression argument : call.arguments()) {
            if (argument instanceof Lambda written && lambda == null && arguments.isEmpty()) {
                lambda = new LambdaFunction.Unbound(written.parameters().size(), types -> lambda(written, types));
            } else {
                arguments.add(bind(argument));
            }
        }
        ExpressionNode result = JsonPaths.bind(
                StandardFunctions.REGISTRY.canonicalName(call.function()),
                function,
                new FunctionArguments(call, arguments, collector, lambda));
        depth--;
        return result;
    }

    private LambdaFunction lambda(Lambda lambda, List<DataType> types) {
        LambdaScope inner = new LambdaScope(lambda.parameters(), types, scope);
        ExpressionNode body = bindIn(inner, lambda.body());
        return new LambdaFunction(
                body, !inner.hasCaptures() && !collector.dependencies().randomness());
    }

    private ExpressionNode bindIn(@Nullable LambdaScope other, Expression expression) {
        LambdaScope current = scope;
        scope = other;
        ExpressionNode node = bind(expression);
        scope = current;
        return node;
    }

    private ExpressionNode parameter(String name) {
        if (scope == null) {
            throw ErrorCode.UNKNOWN_IDENTIFIER.exception(SqlPrinter.quoteIdentifier(name)
                    + " is the parameter of a lambda. It cannot be used outside that, nor in an aggregate function,"
                    + " in arrayJoin, or before IN with a subquery");
        }
        return scope.parameter(name);
    }

    private ExpressionNode column(String name) {
        for (Field field : fields) {
            if (field.name().equals(name)) {
                int index = collector.addInput(name);
                return ExpressionNode.varying(field.type(), rows -> rows.column(index));
            }
        }
        int constant = constants.indexOf(name);
        if (constant >= 0) {
            return ExpressionNode.constant(constants.fields().get(constant).type(), constants.column(constant));
        }
        Optional<Expression> subcolumn = Subcolumns.resolve(Identifier.of(name), this::ifColumn);
        if (subcolumn.isPresent()) {
            return bind(subcolumn.get());
        }
        String known = fields.stream().limit(20).map(Field::name).collect(joining(", "));
        throw ErrorCode.UNKNOWN_IDENTIFIER.exception("Unknown column " + SqlPrinter.quoteIdentifier(name)
                + (fields.isEmpty() ? "" : ". There are " + known + (fields.size() > 20 ? " and more" : "")));
    }

    private Optional<Expression> ifColumn(Identifier name) {
        return fields.stream().map(Field::name).anyMatch(name.name()::equals) ? Optional.of(name) : Optional.empty();
    }
}
