package io.shardgate.schema;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.settings.Settings;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;

/** A materialized view that was created with {@code TO}. Reads and inserts go to its target table. */
public record ViewWithTarget(TableDefinition definition, TableColumns columns, Settings settings, TableName target)
        implements Table {
    public static final StorageDefinition STORAGE = StorageDefinition.of("MaterializedView");

    static ViewWithTarget of(TableDefinition definition, MaterializedView view) {
        if (!definition.storage().equals(STORAGE)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(view.name() + " has no settings: change those of " + view.target());
        }
        return new ViewWithTarget(
                definition, definition.compileColumns(), TableSettings.OF_LOCAL_TABLES.defaults(), view.target());
    }
}
