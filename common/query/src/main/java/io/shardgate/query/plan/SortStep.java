package io.shardgate.query.plan;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.query.duckdb.DuckDbTypes;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.List;

/** ORDER BY in DuckDB. As in ClickHouse, NaNs lie between the values and the NULLs in either direction. */
public record SortStep(PlanStep input, List<Key> keys) implements PlanStep.InDuckDb {
    public record Key(int position, boolean descending, boolean nullsFirst) {}

    public SortStep {
        checkKeys(input, keys);
    }

    static void checkKeys(PlanStep input, List<Key> keys) {
        for (Key key : keys) {
            DataType type = input.fields().get(key.position()).type();
            if (type.leaves().anyMatch(AggregateFunctionType.class::isInstance)) {
                throw ErrorCode.ILLEGAL_COLUMN.exception("ORDER BY cannot compare values of type " + type
                        + ". Sort by finalizeAggregation of the state");
            }
        }
    }

    @Override
    public List<Field> fields() {
        return input.fields();
    }

    @Override
    public String sql(QueryExecution execution) {
        return "SELECT * FROM " + input.subquery(execution) + " ORDER BY "
                + keys.stream().map(key -> term(input, key)).collect(joining(", "));
    }

    static String term(PlanStep input, Key key) {
        String column = DuckDbSql.column(key.position());
        DataType type = input.fields().get(key.position()).type();
        String nulls = key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST";
        String term = DuckDbTypes.sortKey(column, type, key.descending() == key.nullsFirst())
                + (key.descending() ? " DESC" : " ASC")
                + nulls;
        return QueryTypes.isFloat(type)
                ? "isnan(" + column + (key.nullsFirst() ? ") DESC" : ") ASC") + nulls + ", " + term
                : term;
    }
}
