package io.shardgate.schema;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.settings.Settings;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;
import java.util.List;

/**
 * A view that is not materialized. It stores nothing, and a query that reads it runs the view's own query. Its
 * definition has that query as the argument of the engine {@code View}.
 */
public record OrdinaryView(TableDefinition definition, TableColumns columns, Settings settings, Select select)
        implements Table {
    public static final String ENGINE = "View";

    public static StorageDefinition storageFor(Select select) {
        return StorageDefinition.of(ENGINE).withArguments(List.of(new Expression.Subquery(select)));
    }

    static Select selectIn(StorageDefinition storage) {
        return ((Expression.Subquery) storage.arguments().get(0)).select();
    }

    static OrdinaryView of(TableDefinition definition) {
        return new OrdinaryView(
                definition,
                definition.compileColumns(),
                TableSettings.OF_LOCAL_TABLES.defaults(),
                selectIn(definition.storage()));
    }

    /** The tables and views that its query names, each once. */
    public List<TableName> reads() {
        return QueryRewriter.tablesIn(select).stream()
                .map(Select.FromTable::name)
                .distinct()
                .toList();
    }

    /** The error for a statement that needs stored rows, such as an insert. */
    public ShardgateException holdsNoRows() {
        return ErrorCode.NOT_IMPLEMENTED.exception(
                name() + " is an ordinary view, which holds no rows and can only be read"
                        + (reads().isEmpty() ? "" : ". Name a table instead, such as " + reads().get(0)));
    }
}
