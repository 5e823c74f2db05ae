package io.shardgate.function.eval;

import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.cast.CommonType;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.type.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A node of a compiled expression: a result type and the code that computes a column of it. A node whose arguments are
 * all constant is computed once, when it is built.
 *
 * <p>An operator that is given to {@link #map} or {@link #zip} throws {@link ArithmeticException} if the type cannot
 * hold its result. The loop turns that into an error with the row's number.
 */
public final class ExpressionNode {
    /** Computes a column from its arguments' columns, which all have this many rows. */
    @FunctionalInterface
    public interface Kernel {
        Column apply(List<Column> arguments, int rows);
    }

    /** What a node was built from, for the few functions that need more than its values. */
    public interface Origin {
        /** Builds a cast from the origin itself, if that gives a better result than a cast of the node's values. */
        default Optional<ExpressionNode> convert(CastMode mode, DataType to) {
            return Optional.empty();
        }
    }

    /** Computes a number from the string {@code bytes[from, to)}. */
    @FunctionalInterface
    public interface StringMeasure {
        long of(byte[] bytes, int from, int to);
    }

    private final DataType type;
    private final Function<RowSelection, Column> evaluator;
    private final @Nullable Function<RowSelection, SharedColumn> sharedEvaluator;
    private final boolean constant;
    private final long steps;
    private @Nullable Origin origin;

    private ExpressionNode(
            DataType type,
            Function<RowSelection, Column> evaluator,
            @Nullable Function<RowSelection, SharedColumn> sharedEvaluator,
            boolean constant,
            long steps) {
        this.steps = steps;
        this.type = type;
        this.evaluator = evaluator;
        this.sharedEvaluator = sharedEvaluator;
        this.constant = constant;
    }

    public static ExpressionNode varying(DataType type, Function<RowSelection, Column> evaluator) {
        return new ExpressionNode(type, evaluator, null, false, 1);
    }

    /** Builds a node that gives each of the source's values to several rows. */
    static ExpressionNode shared(ExpressionNode source, Function<RowSelection, SharedColumn> evaluator) {
        return new ExpressionNode(source.type, rows -> evaluator.apply(rows).expand(), evaluator, false, source.steps);
    }

    public static ExpressionNode constant(DataType type, Column value) {
        return new ExpressionNode(
                type,
                rows -> ColumnLoops.repeat(value, rows.size()),
                rows -> new SharedColumn(value, new int[rows.size()]),
                true,
                1);
    }

    public static ExpressionNode constant(DataType type, long value) {
        return constant(type, new LongColumn(new long[] {value}));
    }

    public static ExpressionNode constant(String value) {
        BytesColumn column = new BytesColumn(0);
        column.append(value);
        return constant(STRING, column);
    }

    /** Returns the type's default as a constant. The default of a Nullable type is NULL. */
    public static ExpressionNode defaultOf(DataType type) {
        Column column = type.newColumn();
        type.appendDefault(column);
        return constant(type, column);
    }

    /** Builds a node whose evaluator computes the arguments itself, so that it can compute them for only some rows. */
    public static ExpressionNode lazy(
            DataType type, List<ExpressionNode> arguments, Function<RowSelection, Column> evaluator) {
        long steps =
                1 + arguments.stream().mapToLong(argument -> argument.steps).sum();
        ExpressionLimits.checkSteps(steps);
        if (!arguments.stream().allMatch(ExpressionNode::isConstant)) {
            return new ExpressionNode(type, evaluator, null, false, steps);
        }
        try {
            return constant(type, evaluator.apply(RowSelection.ONE));
        } catch (ShardgateException e) {
            // The failing constant may be in a branch that no row takes, so it fails only when it is evaluated.
            return new ExpressionNode(type, evaluator, null, true, steps);
        }
    }

    /** Builds a node that computes all its arguments for all rows, and then runs the kernel on their columns. */
    public static ExpressionNode of(DataType type, List<ExpressionNode> arguments, Kernel kernel) {
        return lazy(type, arguments, rows -> kernel.apply(evaluateAll(arguments, rows), rows.size()));
    }

    static List<Column> evaluateAll(List<ExpressionNode> arguments, RowSelection rows) {
        List<Column> columns = new ArrayList<>(arguments.size());
        long bytes = 0;
        for (ExpressionNode argument : arguments) {
            Column column = argument.evaluate(rows);
            bytes += column.byteSize();
            ExpressionLimits.checkSize(bytes);
            columns.add(column);
        }
        return columns;
    }

    /**
     * Returns the narrowest type that holds the values of all the nodes. A literal such as 5000000000 is a UInt64, but
     * counts as an Int64 if another node is signed.
     */
    public static DataType commonType(List<ExpressionNode> nodes) {
        boolean anySigned = nodes.stream()
                .anyMatch(node -> NumericValues.isSigned(node.type().baseType()));
        return CommonType.of(nodes.stream()
                .map(node -> anySigned && isSmallUInt64(node) ? INT64 : node.type())
                .toList());
    }

    private static boolean isSmallUInt64(ExpressionNode node) {
        return node.type() == UINT64 && node.isConstant() && ((LongColumn) node.value()).get(0) >= 0;
    }

    public DataType type() {
        return type;
    }

    public Optional<Origin> origin() {
        return Optional.ofNullable(origin);
    }

    /** Returns an equal node that has this origin. The nodes that are derived from it have none. */
    public ExpressionNode withOrigin(Origin source) {
        ExpressionNode node = withConstancy(constant);
        node.origin = source;
        return node;
    }

    public boolean isConstant() {
        return constant;
    }

    public Column evaluate(RowSelection rows) {
        Column values = evaluator.apply(rows);
        rows.account(values);
        return values;
    }

    /** As {@link #evaluate}, but a value that many rows have is not copied for each. */
    public SharedColumn evaluateShared(RowSelection rows) {
        return sharedEvaluator == null ? new SharedColumn(evaluate(rows), null) : sharedEvaluator.apply(rows);
    }

    /** Returns the value of a constant node, as a column of one row. */
    public Column value() {
        return evaluate(RowSelection.ONE);
    }

    /** Gives the same values another type, which must have the same layout. Nothing is converted. */
    public ExpressionNode reinterpretAs(DataType other) {
        return other.equals(type) ? this : new ExpressionNode(other, evaluator, sharedEvaluator, constant, steps);
    }

    /** Returns a node with the same values that does not count as a constant. */
    public ExpressionNode materialized() {
        return withConstancy(false);
    }

    ExpressionNode withConstancy(boolean isConstant) {
        return new ExpressionNode(type, evaluator, sharedEvaluator, isConstant, steps);
    }

    /** Converts the values by {@link CastMode#EXPLICIT}, as {@code CAST} does. */
    public ExpressionNode cast(DataType other) {
        return convert(CastMode.EXPLICIT, other);
    }

    /** Converts the values by {@link CastMode#EXACT}. */
    public ExpressionNode castExactly(DataType other) {
        return convert(CastMode.EXACT, other);
    }

    public ExpressionNode convert(CastMode mode, DataType other) {
        return origin().flatMap(source -> source.convert(mode, other))
                .orElseGet(() -> other.equals(type) ? this : transform(other, mode.converter(type, other)));
    }

    public ExpressionNode transform(DataType result, UnaryOperator<Column> operator) {
        return lazy(result, List.of(this), rows -> operator.apply(evaluate(rows)));
    }

    public ExpressionNode map(DataType result, LongUnaryOperator operator) {
        return transform(result, column -> {
            long[] values = ((LongColumn) column).values();
            return ColumnLoops.longs(result, column.size(), row -> operator.applyAsLong(values[row]));
        });
    }

    public ExpressionNode zip(ExpressionNode other, DataType result, LongBinaryOperator operator) {
        return of(result, List.of(this, other), (columns, rows) -> {
            long[] left = ((LongColumn) columns.get(0)).values();
            long[] right = ((LongColumn) columns.get(1)).values();
            return ColumnLoops.longs(result, rows, row -> operator.applyAsLong(left[row], right[row]));
        });
    }

    public ExpressionNode mapDoubles(DoubleUnaryOperator operator) {
        return cast(FLOAT64)
                .map(FLOAT64, bits -> NumericValues.toBits(operator.applyAsDouble(NumericValues.toDouble(bits))));
    }

    public ExpressionNode zipDoubles(ExpressionNode other, DoubleBinaryOperator operator) {
        return cast(FLOAT64)
                .zip(
                        other.cast(FLOAT64),
                        FLOAT64,
                        (a, b) -> NumericValues.toBits(
                                operator.applyAsDouble(NumericValues.toDouble(a), NumericValues.toDouble(b))));
    }

    public ExpressionNode measureStrings(DataType result, StringMeasure measure) {
        return transform(result, column -> {
            BytesColumn strings = (BytesColumn) column;
            return ColumnLoops.longs(
                    result, strings.size(), row -> measure.of(strings.bytes(), strings.start(row), strings.end(row)));
        });
    }

    public ExpressionNode mapStrings(StringOperator operator) {
        return transform(STRING, column -> {
            BytesColumn strings = (BytesColumn) column;
            return ColumnLoops.strings(
                    strings.size(),
                    (row, into) -> operator.write(strings.bytes(), strings.start(row), strings.end(row), into));
        });
    }
}
