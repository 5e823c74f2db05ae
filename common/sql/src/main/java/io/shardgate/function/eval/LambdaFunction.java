package io.shardgate.function.eval;

import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.hash.MurmurHash;
import io.shardgate.type.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A compiled lambda. Its body is evaluated a column at a time, like any other expression: its rows are the elements of
 * the arrays of many outer rows, and its columns are the parameters. What does not depend on the parameters is {@link
 * #capture captured}, and so is computed once for each outer row.
 *
 * @param isConstant whether the result depends on nothing but the parameters
 */
public record LambdaFunction(ExpressionNode body, boolean isConstant) {
    private static final int BATCH_ELEMENTS = 8192;
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    /** A lambda as it was written. Only the function that takes it knows the types of its parameters. */
    public record Unbound(int parameterCount, Function<List<DataType>, LambdaFunction> compiler) {
        public LambdaFunction bind(List<DataType> parameters) {
            return compiler.apply(parameters);
        }
    }

    /** Computes a function's result from its arguments, and may call the lambda for that. */
    @FunctionalInterface
    public interface Kernel {
        Column apply(List<Column> arguments, Invoker lambda);
    }

    /** Returns the node by which a lambda's body reads a value that is computed for the rows outside the lambda. */
    public static ExpressionNode capture(ExpressionNode outer) {
        return ExpressionNode.shared(outer, rows -> rows.captured(outer));
    }

    public DataType type() {
        return body.type();
    }

    /** Builds the node of a function that takes this lambda. */
    public ExpressionNode call(DataType result, List<ExpressionNode> arguments, Kernel kernel) {
        List<ExpressionNode> operands = new ArrayList<>(arguments);
        operands.add(body.withConstancy(isConstant));
        return ExpressionNode.lazy(
                result,
                operands,
                rows -> kernel.apply(ExpressionNode.evaluateAll(arguments, rows), new Invoker(body, rows)));
    }

    /** Calls a lambda on behalf of one selection of outer rows. */
    public static final class Invoker {
        private final ExpressionNode body;
        private final RowSelection outer;
        private final LambdaBudget budget;
        private long @Nullable [] outerSeeds;
        private int batch = BATCH_ELEMENTS;

        private Invoker(ExpressionNode body, RowSelection outer) {
            this.body = body;
            this.outer = outer;
            budget = outer.budgetForLambda();
        }

        /**
         * Returns the lambda's result for each row of the parameters' columns.
         *
         * @param owners the outer row of each, in ascending order
         * @param position gives each its position in its array, from which random functions take their values
         */
        public Column apply(List<Column> parameters, int[] owners, IntUnaryOperator position) {
            Column results = body.type().newColumn();
            for (int from = 0; from < owners.length; from = results.size()) {
                int size = Math.min(batch, owners.length - from);
                try {
                    results.appendRange(applyToBatch(parameters, owners, position, from, size), 0, size);
                } catch (ShardgateException e) {
                    if (e.code() != ErrorCode.LIMIT_EXCEEDED || size == 1 || budget.isSpent()) {
                        throw e;
                    }
                    // The body's values were too large together, which they may not be for fewer elements.
                    batch = Math.max(1, size / 16);
                }
                ExpressionLimits.checkSize(results.byteSize());
            }
            budget.spend(results);
            return results;
        }

        private Column applyToBatch(
                List<Column> parameters, int[] owners, IntUnaryOperator position, int from, int size) {
            int[] elements = IntStream.range(from, from + size).toArray();
            List<Column> columns = size == owners.length
                    ? parameters
                    : parameters.stream()
                            .map(column -> column.gather(elements, 0, size))
                            .toList();
            EvaluationContext context = new EvaluationContext(
                    outer.context().now(),
                    () -> seeds(elements, owners, position),
                    outer.context().salt());
            RowSelection rows =
                    outer.ofElements(columns, Arrays.copyOfRange(owners, from, from + size), context, budget);
            return RowErrors.withOriginalRows(row -> owners[from + row], () -> body.evaluate(rows));
        }

        /** An element's seeds depend only on its row's seeds and its position, so that a retry gets them again. */
        private long[] seeds(int[] elements, int[] owners, IntUnaryOperator position) {
            if (outerSeeds == null) {
                outerSeeds = outer.context().rowSeeds().get();
            }
            long[] seeds = new long[2 * elements.length];
            for (int i = 0; i < elements.length; i++) {
                int row = outer.rowInBlock(owners[elements[i]]);
                seeds[2 * i] = outerSeeds[2 * row];
                seeds[2 * i + 1] = MurmurHash.fmix64(outerSeeds[2 * row + 1])
                        + GOLDEN_RATIO * (position.applyAsInt(elements[i]) + 1L);
            }
            return seeds;
        }
    }
}
