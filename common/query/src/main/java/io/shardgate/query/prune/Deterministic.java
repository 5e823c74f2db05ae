package io.shardgate.query.prune;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.NullLiteral;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.util.List;

/** Evaluates the expressions of a condition whose values depend only on what they are given. */
final class Deterministic {
    private Deterministic() {}

    /** Throws if the expression would give another value when the rows are read. */
    static CompiledExpression compile(Expression expression, List<Field> inputs) {
        CompiledExpression compiled = CompiledExpression.compile(expression, inputs);
        if (compiled.usesClock() || compiled.usesRandomness()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The expression does not give the same value every time");
        }
        return compiled;
    }

    static Column evaluate(CompiledExpression compiled, Block inputs) {
        return compiled.evaluate(inputs, EvaluationContext.random(Instant.EPOCH, inputs.rows()));
    }

    /** Converts the list of an IN to the type that is sought, as IN does. Throws if an element needs other rules. */
    static Column listAs(DataType type, List<Expression> list) {
        Column members = type.newColumn();
        for (Expression element : list) {
            if (!(element instanceof NullLiteral)) {
                CompiledExpression member = compile(element, List.of());
                if (type == SimpleType.STRING && member.type() != SimpleType.STRING) {
                    throw ErrorCode.TYPE_MISMATCH.exception("A list of strings has a " + member.type());
                }
                members.appendRange(ExpressionTrees.value(member.castExactly(type), Instant.EPOCH), 0, 1);
            }
        }
        return members;
    }
}
