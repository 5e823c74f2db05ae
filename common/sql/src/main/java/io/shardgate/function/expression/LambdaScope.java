package io.shardgate.function.expression;

import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.LambdaFunction;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.LambdaParameters;
import io.shardgate.type.DataType;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parameters of the lambda whose body is being compiled. */
final class LambdaScope {
    private final List<String> names;
    private final List<DataType> types;
    private final @Nullable LambdaScope outer;
    private boolean hasCaptures;

    LambdaScope(List<String> names, List<DataType> types, @Nullable LambdaScope outer) {
        this.names = names;
        this.types = types;
        this.outer = outer;
    }

    @Nullable
    LambdaScope outer() {
        return outer;
    }

    boolean hasCaptures() {
        return hasCaptures;
    }

    /** Whether the expression reads a parameter of this lambda. One that does not is compiled outside it. */
    boolean isReadBy(Expression expression) {
        return !Collections.disjoint(names, LambdaParameters.freeIn(expression));
    }

    ExpressionNode parameter(String name) {
        int index = names.indexOf(name);
        return ExpressionNode.varying(types.get(index), rows -> rows.column(index));
    }

    /** Makes a node that was compiled outside the lambda usable in its body. */
    ExpressionNode capture(ExpressionNode node) {
        if (node.isConstant()) {
            return node;
        }
        hasCaptures = true;
        return LambdaFunction.capture(node);
    }
}
