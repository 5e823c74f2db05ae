package io.shardgate.schema;

import io.shardgate.schema.column.ColumnMapping;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.List;
import java.util.UUID;

/** A table or view whose {@link TableDefinition} has been validated and compiled. */
public sealed interface Table permits LocalTable, DistributedTable, ViewWithTarget, OrdinaryView {
    TableDefinition definition();

    TableColumns columns();

    Settings settings();

    default TableConstraints constraints() {
        return TableConstraints.NONE;
    }

    default TableName name() {
        return definition().name();
    }

    default UUID id() {
        return definition().id();
    }

    static Table of(TableDefinition definition) {
        MaterializedView view = definition.view();
        if (view != null) {
            return view.hasOwnEngine() && !definition.storage().equals(ViewWithTarget.STORAGE)
                    ? LocalTable.of(definition)
                    : ViewWithTarget.of(definition, view);
        }
        return switch (definition.storage().engine()) {
            case DistributedTable.ENGINE -> DistributedTable.of(definition);
            case OrdinaryView.ENGINE -> OrdinaryView.of(definition);
            default -> LocalTable.of(definition);
        };
    }

    /** Matches the columns of a part or a piece of this table to the columns that the table has now. */
    default ColumnMapping mappingFrom(List<Field> stored) {
        return new ColumnMapping(stored, columns(), name());
    }
}
