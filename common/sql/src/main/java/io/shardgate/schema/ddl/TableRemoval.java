package io.shardgate.schema.ddl;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.Table;
import io.shardgate.schema.ViewWithTarget;
import io.shardgate.schema.history.InactiveTable;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Takes tables out of a schema with DROP and DETACH, and puts them back with UNDROP and ATTACH. */
public final class TableRemoval {
    private final SchemaDraft draft;
    private final String database;

    TableRemoval(SchemaDraft draft, String database) {
        this.draft = draft;
        this.database = database;
    }

    /**
     * Refuses a drop after which the inserts into another table would fail, because their view has lost its target. A
     * view whose source is gone gets no rows, so it is no obstacle.
     */
    public static void checkNoViewLosesItsTarget(Schema before, Schema after) {
        for (ViewWithTarget table : after.all(ViewWithTarget.class)) {
            MaterializedView view = Objects.requireNonNull(table.definition().view());
            if (after.findLocal(after.localNameOf(view.source())).isEmpty()) {
                continue;
            }
            for (TableName target : List.of(view.target(), before.localNameOf(view.target()))) {
                if (before.tables().containsKey(target) && !after.tables().containsKey(target)) {
                    throw ErrorCode.HAVE_DEPENDENT_OBJECTS.exception(
                            "Table " + target + " cannot be dropped, because the"
                                    + " view " + view.name() + " writes to it, and inserts into " + view.source()
                                    + " would fail. Drop the view first, or set check_table_dependencies = 0");
                }
            }
        }
    }

    void drop(Statement.DropTable statement) {
        statement.tables().stream()
                .map(name -> name.inDatabase(database))
                .distinct()
                .filter(name -> !statement.ifExists() || draft.tables.containsKey(name))
                .forEach(name -> drop(find(name, statement.onlyView(), "DROP"), statement.sync()));
    }

    void drop(Statement.DropDatabase statement) {
        String name = statement.database();
        if (Set.of(Schema.DEFAULT_DATABASE, Schema.SYSTEM_DATABASE).contains(name)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The database " + name + " cannot be dropped");
        }
        if (!statement.ifExists()) {
            draft.before.checkDatabase(name);
        }
        draft.databases.remove(name);
        for (Table table : draft.before.all(Table.class)) {
            if (table.name().database().equals(name)) {
                drop(table, statement.sync());
            }
        }
        for (InactiveTable table : draft.before.history().detached()) {
            if (table.name().database().equals(name)) {
                draft.detached.remove(table);
                keepForUndrop(table, statement.sync());
            }
        }
    }

    void drop(Table table, boolean sync) {
        keepForUndrop(draft.remove(table), sync);
    }

    /** Brings back the table that was dropped last under this name, and its database if that was dropped too. */
    void undrop(Statement.UndropTable statement) {
        draft.checkIsFormat2("UNDROP");
        TableName name = statement.table().inDatabase(database);
        draft.checkIsFree(name);
        InactiveTable table = draft.dropped.stream()
                .filter(each -> each.name().equals(name))
                .filter(each -> statement.uuid().isEmpty()
                        || statement.uuid().equalsIgnoreCase(each.id().toString()))
                .reduce((earlier, later) -> later)
                .orElse(null);
        if (table == null) {
            draft.before.checkDatabase(name.database());
            throw ErrorCode.UNKNOWN_TABLE.exception("No table " + name
                    + (statement.uuid().isEmpty() ? "" : " with the UUID " + statement.uuid())
                    + " was dropped within the last hour and without SYNC. See system.dropped_tables");
        }
        draft.dropped.remove(table);
        draft.databases.add(name.database());
        // Another table may have had the name meanwhile, and the rows that were queued for that one are not for this.
        draft.restore(
                SchemaCodec.decodeTable(table.definition()),
                table.names().after(name, table.droppedIn(), draft.version));
    }

    void detach(Statement.DetachTable statement) {
        draft.checkIsFormat2("DETACH");
        TableName name = statement.table().inDatabase(database);
        if (!statement.ifExists() || draft.tables.containsKey(name)) {
            draft.detached.add(draft.remove(find(name, statement.onlyView(), "DETACH")));
        }
    }

    void attach(Statement.AttachTable statement) {
        draft.checkIsFormat2("ATTACH");
        TableName name = statement.table().inDatabase(database);
        draft.before.checkDatabase(name.database());
        if (draft.tables.containsKey(name)) {
            if (!statement.ifNotExists()) {
                draft.checkIsFree(name);
            }
            return;
        }
        InactiveTable table = draft.findDetached(name)
                .orElseThrow(() -> ErrorCode.CANNOT_GET_CREATE_TABLE_QUERY.exception(
                        "There is no detached table " + name + ". See system.detached_tables"));
        draft.detached.remove(table);
        draft.restore(SchemaCodec.decodeTable(table.definition()), table.names());
    }

    private void keepForUndrop(InactiveTable table, boolean sync) {
        if (!sync && draft.before.isFormat2()) {
            draft.dropped.add(table.dropped(draft.version, 0));
        }
    }

    private Table find(TableName name, boolean onlyView, String verb) {
        Table table = draft.before.table(name);
        if (onlyView && !(table instanceof OrdinaryView) && table.definition().view() == null) {
            throw ErrorCode.INCORRECT_QUERY.exception("Table " + name + " is not a view. Use " + verb + " TABLE");
        }
        return table;
    }
}
