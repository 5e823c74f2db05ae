package io.shardgate.query.plan;

import static java.util.stream.Collectors.joining;

import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Adds a column that numbers the rows of each partition from 1. Ties go by the input's order, which the rows keep. */
public record RowNumberStep(PlanStep input, List<Integer> partitionBy, List<SortStep.Key> orderBy, String name)
        implements PlanStep.InDuckDb {
    public RowNumberStep {
        SortStep.checkKeys(input, orderBy);
    }

    @Override
    public List<Field> fields() {
        return Stream.concat(input.fields().stream(), Stream.of(new Field(name, SimpleType.UINT64)))
                .toList();
    }

    @Override
    public String sql(QueryExecution execution) {
        String partitions = partitionBy.isEmpty()
                ? ""
                : partitionBy.stream().map(DuckDbSql::column).collect(joining(", ", "PARTITION BY ", ""));
        String order =
                orderBy.stream().map(key -> SortStep.term(input, key) + ", ").collect(joining());
        List<String> values = new ArrayList<>(DuckDbSql.columns(input.fields().size()));
        values.add("(row_number() OVER (" + partitions + " ORDER BY " + order + DuckDbSql.ROW_NUMBER + "))::UBIGINT");
        return DuckDbSql.select(values, DuckDbSql.numbered(input.subquery(execution))) + DuckDbSql.IN_ORDER;
    }
}
