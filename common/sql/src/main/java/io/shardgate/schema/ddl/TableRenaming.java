package io.shardgate.schema.ddl;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableReferences;
import io.shardgate.schema.history.NameHandover;
import io.shardgate.schema.history.NameHistory;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Gives tables other names, with RENAME and EXCHANGE. A statement's steps are checked in order, and then take effect
 * together. As in ClickHouse, views and Distributed tables keep referring to names, and so use whichever table has the
 * name afterwards.
 */
final class TableRenaming {
    private final SchemaDraft draft;
    private final String database;

    /** The tables as they were before the statement, by the names that its steps have given them so far. */
    private final Map<TableName, Table> byNewName;

    TableRenaming(SchemaDraft draft, String database) {
        this.draft = draft;
        this.database = database;
        byNewName = new HashMap<>(draft.tables);
    }

    void rename(Statement.RenameTables statement) {
        draft.checkIsFormat2("RENAME");
        for (Statement.Renaming step : statement.renamings()) {
            TableName from = step.from().inDatabase(database);
            TableName to = step.to().inDatabase(database);
            if (step.ifExists() && !byNewName.containsKey(from)) {
                continue;
            }
            Table table = find(from);
            draft.checkTableName(to);
            if (byNewName.containsKey(to) || draft.findDetached(to).isPresent()) {
                throw ErrorCode.TABLE_ALREADY_EXISTS.exception(
                        "Table " + to + " already exists" + (byNewName.containsKey(to) ? "" : ", and is detached"));
            }
            byNewName.remove(from);
            byNewName.put(to, table);
        }
        finish(UnaryOperator.identity());
    }

    void exchange(Statement.ExchangeTables statement) {
        draft.checkIsFormat2("EXCHANGE");
        for (Statement.Exchange step : statement.exchanges()) {
            TableName first = step.first().inDatabase(database);
            TableName second = step.second().inDatabase(database);
            Table wasFirst = find(first);
            byNewName.put(first, find(second));
            byNewName.put(second, wasFirst);
        }
        finish(UnaryOperator.identity());
    }

    /** The references among the database's own tables move with them, so that its views keep getting their rows. */
    void rename(Statement.RenameDatabase statement) {
        draft.checkIsFormat2("RENAME");
        String from = statement.database();
        String to = statement.newName();
        if (Set.of(Schema.DEFAULT_DATABASE, Schema.SYSTEM_DATABASE).contains(from)) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("The database " + from + " cannot be renamed");
        }
        if (statement.ifExists() && !draft.databases.contains(from)) {
            return;
        }
        draft.before.checkDatabase(from);
        SchemaDraft.checkName(to);
        if (to.equals(Schema.SYSTEM_DATABASE) || !draft.databases.add(to)) {
            throw ErrorCode.DATABASE_ALREADY_EXISTS.exception("Database " + to + " already exists");
        }
        draft.databases.remove(from);
        UnaryOperator<TableName> move = name -> name.database().equals(from) ? new TableName(to, name.table()) : name;
        byNewName.clear();
        draft.tables.forEach((name, table) -> byNewName.put(move.apply(name), table));
        finish(move);
        draft.detached.replaceAll(table -> table.name().database().equals(from)
                ? SchemaDraft.inactive(
                        TableReferences.moved(
                                SchemaCodec.decodeTable(table.definition()), move.apply(table.name()), move),
                        table.names().after(table.name(), draft.version, draft.version))
                : table);
    }

    private Table find(TableName name) {
        Table table = byNewName.get(name);
        if (table == null) {
            draft.before.checkDatabase(name.database());
            throw ErrorCode.UNKNOWN_TABLE.exception("Table " + name + " does not exist");
        }
        return table;
    }

    private void finish(UnaryOperator<TableName> references) {
        List<TableName> newNames = byNewName.keySet().stream()
                .filter(name -> !find(name).name().equals(name))
                .sorted(Comparator.comparing(TableName::toString))
                .toList();
        newNames.forEach(name -> draft.remove(find(name)));
        for (TableName name : newNames) {
            Table table = find(name);
            NameHistory history = draft.before.history().namesOf(table.name());
            draft.restore(
                    TableReferences.moved(table, name, references),
                    history.after(table.name(), draft.version, draft.version));
        }
        newNames.forEach(this::noteHandover);
    }

    /** The name may have been free for a while, as after {@code RENAME a TO old} and before {@code RENAME new TO a}. */
    private void noteHandover(TableName name) {
        Table heir = find(name);
        draft.names.entrySet().stream()
                .filter(other -> other.getValue().gaveUp(name) > 0)
                .max(Comparator.comparingLong(other -> other.getValue().gaveUp(name)))
                .map(other -> requireNonNull(draft.tables.get(other.getKey())))
                .filter(former -> former instanceof LocalTable && heir instanceof LocalTable)
                .filter(former -> !former.id().equals(heir.id()))
                .ifPresent(former -> draft.handovers.add(new NameHandover(name, former.id(), heir.id(), 0)));
    }
}
