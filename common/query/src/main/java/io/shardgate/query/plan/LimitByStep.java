package io.shardgate.query.plan;

import static java.util.stream.Collectors.joining;

import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.type.Field;
import java.util.List;

/** {@code LIMIT n BY}: keeps the first {@code count} rows for each value of the keys, in the input's order. */
public record LimitByStep(PlanStep input, List<Integer> keys, long count) implements PlanStep.InDuckDb {
    @Override
    public List<Field> fields() {
        return input.fields();
    }

    @Override
    public String sql(QueryExecution execution) {
        String partitions = keys.stream().map(DuckDbSql::column).collect(joining(", "));
        return DuckDbSql.select(DuckDbSql.columns(fields().size()), DuckDbSql.numbered(input.subquery(execution)))
                + " QUALIFY row_number() OVER (PARTITION BY " + partitions + DuckDbSql.IN_ORDER + ") <= " + count
                + DuckDbSql.IN_ORDER;
    }
}
