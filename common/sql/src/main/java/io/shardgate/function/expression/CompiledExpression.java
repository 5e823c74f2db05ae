package io.shardgate.function.expression;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.eval.DependencyCollector;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.eval.ExpressionDependencies;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.RowSelection;
import io.shardgate.function.scalar.StandardFunctions;
import io.shardgate.function.scalar.tuple.JsonPaths;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * An SQL expression that has been type-checked against its input columns and can be evaluated on blocks. It is
 * thread-safe.
 */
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
        return compile(expression, inputs, Block.empty(List.of()));
    }

    /** @param constants one row, whose values the expression can name like columns */
    public static CompiledExpression compile(Expression expression, List<Field> inputs, Block constants) {
        DependencyCollector collector = new DependencyCollector();
        ExpressionNode root = new ExpressionBinder(inputs, constants, collector).bind(expression);
        return new CompiledExpression(
                root,
                collector.dependencies(),
                expression instanceof Identifier column
                        && collector.dependencies().inputs().contains(column.name()));
    }

    /** Throws unless the call names a scalar function, or makes an interval for one. */
    public static void checkFunction(Call call) {
        if (!CallRewriter.isArgumentOnly(call)) {
            StandardFunctions.REGISTRY.find(call.function());
        }
    }

    /** Returns the one name that stands for a function and all its aliases. An unknown name is returned unchanged. */
    public static String canonicalFunctionName(String function) {
        return StandardFunctions.REGISTRY.canonicalName(function);
    }

    public DataType type() {
        return root.type();
    }

    /** Returns the names of the columns that the expression reads, in the order of their first use. */
    public Set<String> inputs() {
        return dependencies.inputs();
    }

    /** Whether the expression is only the name of an input column. Evaluating such an expression cannot fail. */
    public boolean isColumn() {
        return isColumn;
    }

    /** Refuses a JSON path without a type, whose values would be ordered as text. {@code place} names the clause. */
    public void checkOrderable(ErrorCode code, String place) {
        if (JsonPaths.isUntyped(root)) {
            throw code.exception("A JSON path in " + place
                    + " needs a type. Cast it, as in j.a::String or j.a::Int64, or declare it in the column's type");
        }
    }

    public boolean usesClock() {
        return dependencies.clock();
    }

    public boolean usesRandomness() {
        return dependencies.randomness();
    }

    /**
     * Computes one value for each row of the block, whose columns are looked up by name. The result may be one of the
     * block's own columns, so the caller must not change it.
     */
    public Column evaluate(Block block, EvaluationContext context) {
        List<Column> columns = new ArrayList<>(dependencies.inputs().size());
        for (String input : dependencies.inputs()) {
            columns.add(block.column(input));
        }
        return root.evaluate(new RowSelection(columns, block.rows(), context));
    }

    /** Returns this expression converted to the type by {@link CastMode#EXACT}. */
    public CompiledExpression castExactly(DataType type) {
        return new CompiledExpression(root.castExactly(type), dependencies, false);
    }

    /** Returns this expression converted to the type of a table's column by {@link CastMode#INSERT}. */
    public CompiledExpression castForInsert(DataType type) {
        return new CompiledExpression(root.convert(CastMode.INSERT, type), dependencies, false);
    }
}
