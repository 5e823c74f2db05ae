package io.shardgate.query.plan;

import static java.util.stream.Collectors.joining;

import io.shardgate.type.Field;
import java.util.List;

/** UNION ALL: gives the rows of inputs with the same fields, one input after another. */
public record UnionStep(List<PlanStep> inputs) implements PlanStep {
    public static PlanStep of(List<PlanStep> inputs) {
        if (inputs.stream().anyMatch(PrunableStep.class::isInstance)) {
            return new PrunableStep(
                    inputs.get(0).fields(),
                    conditions -> of(inputs.stream()
                            .map(input -> PrunableStep.planned(input, conditions))
                            .toList()));
        }
        return inputs.size() == 1 ? inputs.get(0) : new UnionStep(inputs);
    }

    @Override
    public List<Field> fields() {
        return inputs.get(0).fields();
    }

    @Override
    public boolean isInDuckDb() {
        return inputs.stream().allMatch(PlanStep::isInDuckDb);
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        return BlockCursor.chain(
                inputs.stream().map(input -> input.open(execution)).iterator());
    }

    @Override
    public String sql(QueryExecution execution) {
        return inputs.stream().map(input -> input.subquery(execution)).collect(joining(" UNION ALL "));
    }
}
