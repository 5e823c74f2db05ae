package io.shardgate.query.plan;

import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.query.duckdb.DuckDbTypes;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.List;

/**
 * A node of a query plan. Its fields have distinct names.
 *
 * <p>A step runs either in Java or in DuckDB, but can give its rows to both: as blocks through {@link #open}, and as
 * SQL through {@link #sql}. A Java step gives SQL by spooling its blocks to a file, and a DuckDB step gives blocks by
 * running its SQL. Adjacent DuckDB steps thus nest into a single statement.
 */
public interface PlanStep {
    List<Field> fields();

    /** Returns whether DuckDB produces the rows, in which case the next step is cheapest in DuckDB too. */
    default boolean isInDuckDb() {
        return false;
    }

    BlockCursor open(QueryExecution execution);

    /** Returns a SELECT of the fields, named by position and represented as {@link DuckDbTypes} describes. */
    default String sql(QueryExecution execution) {
        return execution.spool(fields(), open(execution));
    }

    /** Returns {@link #sql} in parentheses, for use in a FROM clause. */
    default String subquery(QueryExecution execution) {
        return "(" + sql(execution) + ")";
    }

    /** Returns expressions that pass each of the fields on unchanged. */
    default List<NamedExpression> outputs() {
        return fields().stream().map(field -> NamedExpression.of(field.name())).toList();
    }

    default int position(String name) {
        for (int i = 0; i < fields().size(); i++) {
            if (fields().get(i).name().equals(name)) {
                return i;
            }
        }
        throw new IllegalArgumentException("No column " + name + " among " + fields());
    }

    default DataType typeOf(Expression expression) {
        return CompiledExpression.compile(expression, fields()).type();
    }

    /** A step that only DuckDB can run. */
    interface InDuckDb extends PlanStep {
        @Override
        default boolean isInDuckDb() {
            return true;
        }

        @Override
        default BlockCursor open(QueryExecution execution) {
            return execution.query(this);
        }

        @Override
        String sql(QueryExecution execution);
    }
}
