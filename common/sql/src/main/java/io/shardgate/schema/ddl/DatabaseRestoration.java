package io.shardgate.schema.ddl;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.DatabaseCopy;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.TableHistory;
import io.shardgate.schema.ViewGraph;
import io.shardgate.schema.history.NameHistory;
import io.shardgate.schema.history.PendingRestore;
import io.shardgate.schema.history.SchemaHistory;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The changes of the schema that restore a database. The first reserves IDs for its tables, under which the nodes then
 * receive the files. The second makes all the tables appear at once.
 */
public final class DatabaseRestoration {
    private final DatabaseCopy copy;
    private final List<Table> tables;

    public DatabaseRestoration(DatabaseCopy copy) {
        this.copy = copy;
        tables = copy.compile();
    }

    /** Forgets the unfinished restore of a database, after which the nodes delete its files. */
    public static Schema abandon(Schema schema, String database) {
        return pendingIn(schema, database).isEmpty()
                ? schema
                : schema.nextVersion().withHistory(historyWith(schema, database, List.of()));
    }

    public static Optional<PendingRestore> pendingIn(Schema schema, String database) {
        return schema.history().restores().stream()
                .filter(each -> each.database().equals(database))
                .findAny();
    }

    /** The tables as they were backed up, with their former IDs. */
    public List<Table> tables() {
        return tables;
    }

    /**
     * Records the restore in place of any other of its database. The version moves past the backup's, so that every
     * version which the parts and the tables' histories name lies in this cluster's past too.
     */
    public Schema reserve(Schema schema, PendingRestore restore) {
        return new Schema(
                Math.max(schema.version(), copy.version()) + 1,
                schema.upgradedAt(),
                schema.databases(),
                schema.tables(),
                schema.shardTables(),
                historyWith(schema, copy.name(), List.of(restore)));
    }

    /** Returns the schema with the database and its tables. Throws if one of their names is taken. */
    public Schema publish(Schema schema, UnaryOperator<UUID> newIdOf) {
        SchemaDraft draft = new SchemaDraft(schema);
        draft.checkIsFormat2("A restore");
        SchemaDraft.checkName(copy.name());
        if (copy.name().equals(Schema.SYSTEM_DATABASE)) {
            throw ErrorCode.READONLY.exception("The database system cannot be changed");
        }
        List<String> taken = tables.stream()
                .map(Table::name)
                .filter(draft::isTaken)
                .map(TableName::toString)
                .toList();
        if (!taken.isEmpty()) {
            throw ErrorCode.TABLE_ALREADY_EXISTS.exception("A restore never overwrites a table, and these exist: "
                    + String.join(", ", taken) + ". Drop or rename them, or the database");
        }
        draft.databases.add(copy.name());
        for (int i = 0; i < tables.size(); i++) {
            Table table = Table.of(restored(tables.get(i).definition(), newIdOf, draft));
            SchemaDraft.checkName(table.name().table());
            draft.checkIsFree(table.name());
            // Rows that were accepted for an earlier table of this name are not for this one.
            NameHistory names = new NameHistory(draft.version, List.of());
            if (i < copy.tables().size()) {
                draft.restore(table, names);
            } else {
                draft.detached.add(SchemaDraft.inactive(table, names));
            }
        }
        Schema changed = draft.finish();
        new ViewGraph(changed).check();
        return changed.version() == schema.version()
                ? abandon(schema, copy.name())
                : changed.withHistory(historyWith(changed, copy.name(), List.of()));
    }

    private TableDefinition restored(TableDefinition old, UnaryOperator<UUID> newIdOf, SchemaDraft draft) {
        TableHistory history = old.history().restoredAt(draft.version, copy.upgradedAt());
        // A view's target has its rows from the backup, so the view must not be populated again.
        MaterializedView view = old.view();
        return new TableDefinition(
                newIdOf.apply(old.id()),
                old.name(),
                old.columns(),
                old.elements(),
                old.storage(),
                old.comment(),
                history,
                view == null
                        ? null
                        : MaterializedView.of(view.name(), view.target(), view.select(), false, copy.name()));
    }

    private static SchemaHistory historyWith(Schema schema, String database, List<PendingRestore> own) {
        return schema.history()
                .withRestores(Stream.concat(
                                schema.history().restores().stream()
                                        .filter(each -> !each.database().equals(database)),
                                own.stream())
                        .toList());
    }
}
