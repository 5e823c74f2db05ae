package io.shardgate.schema.ddl;

import io.shardgate.error.ErrorCode;
import io.shardgate.io.FileNameEscaper;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.Table;
import io.shardgate.schema.history.InactiveTable;
import io.shardgate.schema.history.NameHandover;
import io.shardgate.schema.history.NameHistory;
import io.shardgate.schema.history.SchemaHistory;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The next version of a schema, while one statement changes it. */
final class SchemaDraft {
    /** A name becomes a folder's name, and file systems allow 255 bytes for that. */
    private static final int MAX_ESCAPED_NAME = 200;

    final Schema before;
    final long version;
    final SortedSet<String> databases;
    final Map<TableName, Table> tables;
    final Map<TableName, NameHistory> names;
    final List<InactiveTable> detached;
    final List<InactiveTable> dropped;
    final List<NameHandover> handovers;

    SchemaDraft(Schema before) {
        this.before = before;
        version = before.version() + 1;
        databases = new TreeSet<>(before.databases());
        tables = new HashMap<>(before.tables());
        names = new HashMap<>(before.history().names());
        detached = new ArrayList<>(before.history().detached());
        dropped = new ArrayList<>(before.history().dropped());
        handovers = new ArrayList<>(before.history().handovers());
    }

    /** Returns the next version, or the same schema if nothing has changed. */
    Schema finish() {
        TokenNames.separate(tables);
        SchemaHistory history = new SchemaHistory(
                names, detached, dropped, handovers, before.history().restores());
        return databases.equals(before.databases())
                        && tables.equals(before.tables())
                        && history.equals(before.history())
                ? before
                : new Schema(version, before.upgradedAt(), databases, tables, Map.of(), history);
    }

    /** Adds a table that has just been created. */
    void add(Table table) {
        tables.put(table.name(), table);
        // Rows may still be queued for a renamed table under this name, and the two must not share a queue.
        if (Stream.concat(names.values().stream(), before.history().inactive().map(InactiveTable::names))
                .anyMatch(other -> other.gaveUp(table.name()) > 0)) {
            names.put(table.name(), new NameHistory(version, List.of()));
        }
    }

    /** Takes a table out, and returns it in the form in which it can be kept. */
    InactiveTable remove(Table table) {
        tables.remove(table.name());
        return inactive(table, Objects.requireNonNullElse(names.remove(table.name()), NameHistory.NONE));
    }

    /** Puts a table in that existed before, with the history of its names. */
    void restore(Table table, NameHistory history) {
        tables.put(table.name(), table);
        if (!history.equals(NameHistory.NONE)) {
            names.put(table.name(), history);
        }
    }

    static InactiveTable inactive(Table table, NameHistory history) {
        return new InactiveTable(
                table.id(),
                table.name(),
                table.definition().storage().engine(),
                SchemaCodec.encodeTable(table),
                history,
                0,
                0);
    }

    Optional<InactiveTable> findDetached(TableName name) {
        return detached.stream().filter(table -> table.name().equals(name)).findAny();
    }

    boolean isTaken(TableName name) {
        return tables.containsKey(name) || findDetached(name).isPresent();
    }

    void checkIsFree(TableName name) {
        if (isTaken(name)) {
            throw ErrorCode.TABLE_ALREADY_EXISTS.exception(
                    "Table " + name + " already exists" + (tables.containsKey(name) ? "" : ", and is detached"));
        }
    }

    /** Checks that a table may have this name, whether or not it is taken. */
    void checkTableName(TableName name) {
        checkName(name.table());
        before.checkDatabase(name.database());
        if (name.database().equals(Schema.SYSTEM_DATABASE)) {
            throw ErrorCode.READONLY.exception("The database system cannot be changed");
        }
    }

    void checkIsFormat2(String statement) {
        if (!before.isFormat2()) {
            throw ErrorCode.SUPPORT_IS_DISABLED.exception(
                    statement + " cannot run until every process has been upgraded."
                            + " Finish the upgrade first: /actuator/health names the processes that the cluster waits for");
        }
    }

    static void checkName(String name) {
        if (name.isEmpty() || FileNameEscaper.escape(name).length() > MAX_ESCAPED_NAME) {
            throw ErrorCode.BAD_ARGUMENTS.exception("A name has 1 to " + MAX_ESCAPED_NAME
                    + " characters, counting three for each byte that is no ASCII letter, digit or underscore");
        }
    }
}
