package io.shardgate.query.plan;

import com.google.common.base.Suppliers;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A step over parts that is planned only once the conditions above it are known, so that parts which they rule out cost
 * nothing. Filters, projections, unions and joins pass their conditions down. Any other step just uses this one, which
 * plans it with the conditions that it has by then.
 */
public final class PrunableStep implements PlanStep {
    /** Nested subqueries can multiply a condition's size at each level. One that outgrows these prunes nothing. */
    private static final int MAX_NODES = 100_000;

    private static final int MAX_DEPTH = 256;

    private final List<Field> fields;
    private final Planner planner;
    private final Supplier<PlanStep> unconditioned;

    /** Plans a step that may leave out any row for which one of the conditions is not true. It need not. */
    @FunctionalInterface
    public interface Planner {
        PlanStep plan(List<Expression> conditions);
    }

    public PrunableStep(List<Field> fields, Planner planner) {
        this.fields = fields;
        this.planner = planner;
        unconditioned = Suppliers.memoize(() -> planner.plan(List.of()));
    }

    /** Returns the step itself, or its plan if it is prunable, for a caller that passes no conditions down. */
    public static PlanStep planned(PlanStep step) {
        return planned(step, List.of());
    }

    static PlanStep planned(PlanStep step, List<Expression> conditions) {
        if (step instanceof PrunableStep prunable) {
            return conditions.isEmpty() ? prunable.unconditioned.get() : prunable.planner.plan(conditions);
        }
        return step;
    }

    PlanStep filter(Expression condition) {
        return new PrunableStep(fields, above -> {
            List<Expression> all = new ArrayList<>(ExpressionTrees.flatten("and", condition));
            all.addAll(above);
            return FilterStep.of(planner.plan(all), condition);
        });
    }

    PlanStep project(List<Field> results, List<NamedExpression> outputs) {
        return new PrunableStep(results, above -> ProjectStep.of(planned(this, overInputs(above, outputs)), outputs));
    }

    private static List<Expression> overInputs(List<Expression> conditions, List<NamedExpression> outputs) {
        Map<Expression, Expression> values = new HashMap<>();
        Map<Expression, Long> sizes = new HashMap<>();
        for (NamedExpression output : conditions.isEmpty() ? List.<NamedExpression>of() : outputs) {
            values.put(output.reference(), output.value());
            sizes.put(
                    output.reference(),
                    ExpressionTrees.nodes(List.of(output.value())).count());
        }
        return conditions.stream()
                .filter(condition -> ExpressionTrees.nodes(List.of(condition))
                                .mapToLong(node -> node instanceof Identifier ? sizes.getOrDefault(node, 1L) : 1)
                                .sum()
                        <= MAX_NODES)
                .map(condition -> ExpressionTrees.substitute(condition, values))
                .filter(condition -> ExpressionTrees.depth(condition) <= MAX_DEPTH)
                .toList();
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public boolean isInDuckDb() {
        return unconditioned.get().isInDuckDb();
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        return unconditioned.get().open(execution);
    }

    @Override
    public String sql(QueryExecution execution) {
        return unconditioned.get().sql(execution);
    }
}
