package io.shardgate.query.plan;

import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * {@code x IN (SELECT …)}: appends a column that says whether the input's last columns equal a row of {@code set}. As
 * in ClickHouse, a NULL in the set matches nothing, and does not turn a miss into NULL.
 */
public record InSubqueryStep(PlanStep input, PlanStep set, String name) implements PlanStep.InDuckDb {
    @Override
    public List<Field> fields() {
        DataType type = isUnknownForNull() ? new NullableType(SimpleType.UINT8) : SimpleType.UINT8;
        return Stream.concat(input.fields().stream(), Stream.of(new Field(name, type)))
                .toList();
    }

    private boolean isUnknownForNull() {
        return set.fields().size() == 1
                && input.fields().get(input.fields().size() - 1).type().isNullable();
    }

    @Override
    public String sql(QueryExecution execution) {
        List<String> values = new ArrayList<>(DuckDbSql.columns(input.fields().size()));
        String keys =
                String.join(", ", values.subList(values.size() - set.fields().size(), values.size()));
        String found = "coalesce((%s) IN (SELECT * FROM %s WHERE COLUMNS(*) IS NOT NULL), false)::UTINYINT"
                .formatted(keys, set.subquery(execution));
        values.add(isUnknownForNull() ? "CASE WHEN " + keys + " IS NOT NULL THEN " + found + " END" : found);
        return execution.keepsRowOrder()
                ? DuckDbSql.select(values, DuckDbSql.numbered(input.subquery(execution))) + DuckDbSql.IN_ORDER
                : DuckDbSql.select(values, input.subquery(execution));
    }
}
