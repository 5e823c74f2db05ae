package io.shardgate.query.plan;

import static java.util.stream.Collectors.joining;

import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.type.Field;
import java.util.List;
import java.util.stream.Stream;

/**
 * Brings together the rows that are equal in the columns {@code [fromKey, toKey)}. Rows with equal keys keep their
 * order. The keys come in DuckDB's order, which for some types is not ClickHouse's.
 */
public record AdjacentKeysStep(PlanStep input, int fromKey, int toKey) implements PlanStep.InDuckDb {
    @Override
    public List<Field> fields() {
        return input.fields();
    }

    @Override
    public String sql(QueryExecution execution) {
        List<String> columns = DuckDbSql.columns(fields().size());
        return DuckDbSql.select(columns, DuckDbSql.numbered(input.subquery(execution)))
                + Stream.concat(columns.subList(fromKey, toKey).stream(), Stream.of(DuckDbSql.ROW_NUMBER))
                        .collect(joining(", ", " ORDER BY ", ""));
    }
}
