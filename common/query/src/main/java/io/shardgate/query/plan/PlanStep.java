package io.shardgate.query.plan;

import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.List;

/**
 * A step of a query, whose fields have distinct names. Any step can give its rows as blocks or as SQL for DuckDB: one
 * of the two is its own, and the other is got by crossing over. Steps that DuckDB runs so nest into one statement.
 */
public interface PlanStep {
    List<Field> fields();

    /** Whether the rows arise in DuckDB, where it is then cheapest to go on. */
    default boolean isInDuckDb() {
        return false;
    }

    BlockCursor open(QueryExecution execution);

    /** A SELECT of the fields as {@code DuckDbTypes} holds them, named by position. */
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
