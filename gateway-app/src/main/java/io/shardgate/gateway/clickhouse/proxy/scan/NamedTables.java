package io.shardgate.gateway.clickhouse.proxy.scan;

import io.shardgate.sql.ast.TableName;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A test of whether a statement may name a table, or its whole database. In doubt it says yes. It is plain data, so
 * that other gateways can apply it to their queues.
 *
 * @param words each word of the statement, read as a table's name
 * @param database the current database, or an empty string if that is not known
 * @param isOfDatabase whether the statement is about whole databases, so that its words are their names
 */
public record NamedTables(Set<TableName> words, String database, boolean isOfDatabase) implements Predicate<TableName> {
    @Override
    public boolean test(TableName table) {
        return isOfDatabase
                ? words.contains(new TableName(database, table.database()))
                : words.contains(table) || words.contains(new TableName("", table.table()));
    }
}
