package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.query.duckdb.PredicateTranslator;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** WHERE and HAVING in Java: keeps the rows for which a condition is neither zero nor NULL. */
public record FilterStep(PlanStep input, CompiledExpression condition) implements PlanStep {
    /** Plans a filter, and pushes as much of the condition as possible down to the shards or into DuckDB. */
    public static PlanStep of(PlanStep input, Expression condition) {
        QueryTypes.checkCondition(input.typeOf(condition), "a filter");
        if (input instanceof PrunableStep prunable) {
            return prunable.filter(condition);
        }
        if (input instanceof ShardScanStep shards && shards.canPushDown(List.of(condition))) {
            return shards.where(condition);
        }
        if (input instanceof FinalStep merged) {
            return ofFinal(merged, condition);
        }
        if (input instanceof UnionStep union) {
            return UnionStep.of(
                    union.inputs().stream().map(branch -> of(branch, condition)).toList());
        }
        List<String> translated = new ArrayList<>();
        List<Expression> rest = new ArrayList<>();
        for (Expression part : ExpressionTrees.flatten("and", condition)) {
            Optional<String> sql =
                    input.isInDuckDb() ? new PredicateTranslator(input.fields()).translate(part) : Optional.empty();
            sql.ifPresentOrElse(translated::add, () -> rest.add(part));
        }
        PlanStep narrowed = translated.isEmpty() ? input : new Where(input, String.join(" AND ", translated));
        return rest.isEmpty()
                ? narrowed
                : new FilterStep(narrowed, CompiledExpression.compile(ExpressionTrees.and(rest), input.fields()));
    }

    /** Applies conditions on the sorting key before the merge too, so that FINAL has fewer rows to merge. */
    private static PlanStep ofFinal(FinalStep merged, Expression condition) {
        List<Expression> early = ExpressionTrees.flatten("and", condition).stream()
                .filter(merged::usesOnlySortKey)
                .toList();
        PlanStep narrowed = early.isEmpty() ? merged : merged.where(ExpressionTrees.and(early));
        return new FilterStep(narrowed, CompiledExpression.compile(condition, merged.fields()));
    }

    @Override
    public List<Field> fields() {
        return input.fields();
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        return input.open(execution).map(block -> keep(block, execution.evaluate(condition, block)));
    }

    /** Returns a test of whether a row's condition value is neither zero nor NULL. */
    public static IntPredicate holds(Column conditionValues, DataType type) {
        BitSet nulls = conditionValues instanceof NullableColumn nullable ? nullable.nulls() : new BitSet();
        LongColumn values =
                (LongColumn) (conditionValues instanceof NullableColumn nullable ? nullable.values() : conditionValues);
        boolean floats = QueryTypes.isFloat(type);
        return row -> !nulls.get(row) && (floats ? values.getDouble(row) != 0 : values.get(row) != 0);
    }

    private Block keep(Block block, Column conditionValues) {
        IntPredicate holds = holds(conditionValues, condition.type());
        int[] kept = new int[block.rows()];
        int count = 0;
        for (int row = 0; row < kept.length; row++) {
            if (holds.test(row)) {
                kept[count++] = row;
            }
        }
        return count == block.rows() ? block : block.gather(kept, 0, count);
    }

    private record Where(PlanStep input, String predicate) implements PlanStep.InDuckDb {
        @Override
        public List<Field> fields() {
            return input.fields();
        }

        @Override
        public String sql(QueryExecution execution) {
            return "SELECT * FROM " + input.subquery(execution) + " WHERE " + predicate;
        }
    }
}
