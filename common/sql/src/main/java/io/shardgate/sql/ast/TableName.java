package io.shardgate.sql.ast;

import org.jspecify.annotations.Nullable;

/** A table's name. The database is empty where a statement left it out. */
public record TableName(String database, String table) {
    public TableName inDatabase(String current) {
        return database.isEmpty() ? new TableName(current, table) : this;
    }

    // Written out: every piece looks its table up several times, and the generated ones are slow until fully compiled.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableName name && table.equals(name.table) && database.equals(name.database);
    }

    @Override
    public int hashCode() {
        return 31 * database.hashCode() + table.hashCode();
    }

    @Override
    public String toString() {
        return database.isEmpty() ? table : database + "." + table;
    }
}
