package io.shardgate.sql.ast;

/** The name of a table. The database is empty if the statement left it out. */
public record TableName(String database, String table) {
    public TableName inDatabase(String current) {
        return database.isEmpty() ? new TableName(current, table) : this;
    }

    @Override
    public String toString() {
        return database.isEmpty() ? table : database + "." + table;
    }
}
