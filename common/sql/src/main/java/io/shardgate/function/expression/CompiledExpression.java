package io.shardgate.function.expression;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.eval.DependencyCollector;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.eval.ExpressionDependencies;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.RowSelection;
import io.shardgate.function.scalar.StandardFunctions;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** An expression that has been checked against its inputs and is ready to run on blocks. Thread-safe. */
public final class CompiledExpression {
    private final ExpressionNode root;
    private final ExpressionDependencies dependencies;
    private final boolean isColumn;

    private CompiledExpression(ExpressionNode root, ExpressionDependencies dependencies, boolean isColumn) {
        this.isColumn = isColumn;
        this.root = root;
        this.dependencies = dependencies;
    }

    public static CompiledExpression compile(Expression expression, List<Field> inputs) {
        DependencyCollector collector = new DependencyCollector();
        ExpressionNode root = new ExpressionBinder(inputs, collector).bind(expression);
        return new CompiledExpression(root, collector.dependencies(), expression instanceof Identifier);
    }

    /** Throws unless the call is of a scalar function, or makes a tuple or an interval for one. */
    public static void checkFunction(Call call) {
        if (!CallRewriter.isArgumentOnly(call)) {
            StandardFunctions.REGISTRY.find(call.function());
        }
    }

    /** The one spelling that stands for all of a function's names. An unknown name stays as it is. */
    public static String canonicalFunctionName(String function) {
        return StandardFunctions.REGISTRY.canonicalName(function);
    }

    public DataType type() {
        return root.type();
    }

    /** The names of the columns that it reads, in the order of their first use. */
    public Set<String> inputs() {
        return dependencies.inputs();
    }

    /** Whether it only names an input, and so cannot fail. */
    public boolean isColumn() {
        return isColumn;
    }

    public boolean usesClock() {
        return dependencies.clock();
    }

    public boolean usesRandomness() {
        return dependencies.randomness();
    }

    /**
     * One value for each row of the block, in which the inputs are found by name. The result may be one of the block's
     * own columns, so it must only be read.
     */
    public Column evaluate(Block block, EvaluationContext evaluationContext) {
        List<Column> columns = new ArrayList<>(dependencies.inputs().size());
        for (String input : dependencies.inputs()) {
            columns.add(block.column(input));
        }
        return root.evaluate(new RowSelection(columns, block.rows(), evaluationContext));
    }

    /** This formula followed by the exact conversion of {@code InsertCast}. */
    public CompiledExpression castExactly(DataType type) {
        return new CompiledExpression(root.castExactly(type), dependencies, false);
    }

    /** Converted as {@code InsertCast} does, to be the value of a column. */
    public CompiledExpression castForInsert(DataType type) {
        return new CompiledExpression(
                root.transform(type, CastMode.INSERT.converter(root.type(), type)), dependencies, false);
    }
}
