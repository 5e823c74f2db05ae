package io.shardgate.function.scalar.logic;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.NullPropagation;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.NullableType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The logical operators, {@code if}, and the functions that handle NULL. They short-circuit: an argument is computed
 * only for the <i>open</i> rows, whose result earlier arguments have not decided.
 */
public final class ConditionalFunctions {
    private ConditionalFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.nullAware("and", 2, FunctionRegistry.ANY, arguments -> all(conditions(arguments)));
        registry.nullAware("or", 2, FunctionRegistry.ANY, arguments -> any(conditions(arguments)));
        registry.nullAware("not", 1, 1, arguments -> not(condition(arguments, 0)));
        registry.strict(
                "xor",
                2,
                2,
                arguments -> truth(condition(arguments, 0))
                        .zip(truth(condition(arguments, 1)), flagType(arguments.all()), (a, b) -> a ^ b));
        registry.strict("throwIf", 1, 2, ConditionalFunctions::throwIf);
        // The arguments are computed all the same, so one that fails makes the call fail.
        registry.raw(
                "ignore",
                0,
                FunctionRegistry.ANY,
                arguments ->
                        ExpressionNode.of(UINT8, arguments.all(), (columns, rows) -> new LongColumn(new long[rows])));
        registry.raw("if", 3, 3, ConditionalFunctions::multiIf);
        registry.raw("multiIf", 3, FunctionRegistry.ANY, ConditionalFunctions::multiIf);
        registry.nullAware("transform", 3, 4, TransformFunction::bind);
        registry.raw("isNull", 1, 1, arguments -> not(isNotNull(arguments.get(0))));
        registry.raw("isNotNull", 1, 1, arguments -> isNotNull(arguments.get(0)));
        registry.nullAware("ifNull", 2, 2, arguments -> coalesce(arguments.all()));
        registry.nullAware("coalesce", 1, FunctionRegistry.ANY, arguments -> coalesce(arguments.all()));
        registry.nullAware(
                "assumeNotNull",
                1,
                1,
                arguments -> coalesce(List.of(
                        arguments.get(0),
                        ExpressionNode.defaultOf(arguments.type(0).baseType()))));
        registry.nullAware(
                "nullIf",
                2,
                2,
                arguments -> choose(List.of(
                        ComparisonFunctions.equal(arguments.get(0), arguments.get(1)),
                        ExpressionNode.defaultOf(TypeTraits.NULL),
                        arguments.get(0))));
    }

    public static ExpressionNode not(ExpressionNode condition) {
        return NullPropagation.bind(
                List.of(condition), present -> truth(present.get(0)).map(flagType(present), value -> value ^ 1));
    }

    static ExpressionNode all(List<ExpressionNode> conditions) {
        return junction(conditions, 0);
    }

    static ExpressionNode any(List<ExpressionNode> conditions) {
        return junction(conditions, 1);
    }

    /** Builds {@code multiIf}. The nodes are pairs of a condition and its value, and then the ELSE value. */
    public static ExpressionNode choose(List<ExpressionNode> nodes) {
        List<ExpressionNode> conditions = new ArrayList<>();
        List<ExpressionNode> values = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            (i % 2 == 0 && i < nodes.size() - 1 ? conditions : values).add(nodes.get(i));
        }
        DataType type = ExpressionNode.commonType(values).withoutLowCardinality();
        conditions.replaceAll(ConditionalFunctions::truth);
        values.replaceAll(value -> value.cast(type));
        return ExpressionNode.lazy(type, nodes, rows -> {
            BitSet open = rows.all();
            int[] branchOf = new int[rows.size()];
            List<Column> results = new ArrayList<>();
            for (ExpressionNode value : values) {
                int branch = results.size();
                BitSet taken =
                        branch < conditions.size() ? where(open, rows.evaluate(conditions.get(branch), open), 1) : open;
                taken.stream().forEach(row -> branchOf[row] = branch);
                results.add(rows.evaluate(value, taken));
                open.andNot(taken);
            }
            return ColumnLoops.interleave(type, branchOf, results);
        });
    }

    private static ExpressionNode throwIf(FunctionArguments arguments) {
        String message = arguments.size() > 1 ? arguments.constantString(1) : "The condition of throwIf holds";
        return truth(condition(arguments, 0)).map(UINT8, holds -> {
            if (holds != 0) {
                throw ErrorCode.FUNCTION_THROW_IF_VALUE_IS_NON_ZERO.exception(message);
            }
            return 0;
        });
    }

    private static ExpressionNode multiIf(FunctionArguments arguments) {
        if (arguments.size() % 2 == 0) {
            throw arguments.wrongCount("an odd number of");
        }
        for (int i = 0; i < arguments.size() - 1; i += 2) {
            condition(arguments, i);
        }
        return choose(arguments.all());
    }

    /**
     * Builds AND ({@code decisive} is 0) or OR (1). An operand with the decisive value decides its row. A row that no
     * operand decides is NULL if any of its operands is NULL.
     */
    private static ExpressionNode junction(List<ExpressionNode> conditions, int decisive) {
        boolean nullable = conditions.stream().anyMatch(node -> node.type().isNullable());
        DataType type = flagType(conditions);
        List<ExpressionNode> truths =
                conditions.stream().map(ConditionalFunctions::truth).toList();
        return ExpressionNode.lazy(nullable ? new NullableType(type) : type, truths, rows -> {
            BitSet open = rows.all();
            BitSet nulls = new BitSet();
            for (int i = 0; i < truths.size() && !open.isEmpty(); i++) {
                Column outcomes = rows.evaluate(truths.get(i), open);
                if (outcomes instanceof NullableColumn) {
                    nulls.or(among(open, index -> ColumnLoops.isNull(outcomes, index)));
                }
                open.andNot(where(open, outcomes, decisive));
            }
            nulls.and(open);
            Column flags = ColumnLoops.flags(rows.size(), row -> open.get(row) == (decisive == 0));
            return nullable ? new NullableColumn(flags, nulls) : flags;
        });
    }

    public static ExpressionNode coalesce(List<ExpressionNode> nodes) {
        int last = 0;
        while (last < nodes.size() - 1 && nodes.get(last).type().isNullable()) {
            last++;
        }
        List<ExpressionNode> candidates = nodes.subList(0, last + 1);
        DataType common = ExpressionNode.commonType(candidates);
        DataType type = nodes.get(last).type().isNullable() ? common : common.baseType();
        List<ExpressionNode> converted =
                candidates.stream().map(node -> node.cast(common)).toList();
        ExpressionNode first = ExpressionNode.lazy(common, converted, rows -> {
            BitSet open = rows.all();
            int[] sourceOf = new int[rows.size()];
            List<Column> results = new ArrayList<>();
            for (ExpressionNode candidate : converted) {
                int source = results.size();
                Column values = rows.evaluate(candidate, open);
                IntPredicate settles = index -> source == converted.size() - 1 || !ColumnLoops.isNull(values, index);
                int[] kept = IntStream.range(0, values.size()).filter(settles).toArray();
                results.add(values.gather(kept, 0, kept.length));
                BitSet settled = among(open, settles);
                settled.stream().forEach(row -> sourceOf[row] = source);
                open.andNot(settled);
            }
            return ColumnLoops.interleave(common, sourceOf, results);
        });
        return type.equals(common) ? first : first.transform(type, ColumnLoops::valuesOf);
    }

    static ExpressionNode isNotNull(ExpressionNode node) {
        return node.transform(
                UINT8, column -> ColumnLoops.flags(column.size(), row -> !ColumnLoops.isNull(column, row)));
    }

    /** Returns the open rows whose outcome is {@code wanted}. The column has one outcome for each open row. */
    private static BitSet where(BitSet open, Column outcomes, int wanted) {
        LongColumn values = (LongColumn) ColumnLoops.valuesOf(outcomes);
        return among(open, index -> values.get(index) == wanted && !ColumnLoops.isNull(outcomes, index));
    }

    /** Returns the open rows that pass the test, which is given each row's index among the open rows. */
    private static BitSet among(BitSet open, IntPredicate test) {
        BitSet passed = new BitSet(open.length());
        for (int row = open.nextSetBit(0), rank = 0; row >= 0; row = open.nextSetBit(row + 1), rank++) {
            if (test.test(rank)) {
                passed.set(row);
            }
        }
        return passed;
    }

    private static ExpressionNode truth(ExpressionNode condition) {
        return condition.cast(condition.type().isNullable() ? new NullableType(BOOL) : BOOL);
    }

    private static DataType flagType(List<ExpressionNode> conditions) {
        return conditions.stream().anyMatch(node -> node.type().baseType() == BOOL) ? BOOL : UINT8;
    }

    private static List<ExpressionNode> conditions(FunctionArguments arguments) {
        return IntStream.range(0, arguments.size())
                .mapToObj(i -> condition(arguments, i))
                .toList();
    }

    private static ExpressionNode condition(FunctionArguments arguments, int index) {
        return arguments.require(
                index,
                type -> type.baseType() == NOTHING
                        || (TypeTraits.isNumber(type.baseType())
                                && !(type.baseType() instanceof DecimalType)
                                && !TypeTraits.isWide(type.baseType())),
                "a condition");
    }
}
