package io.shardgate.gateway.clickhouse.proxy.scan;

import io.shardgate.auth.Permission;
import io.shardgate.interpreter.RequiredPermissions;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.util.Set;

/** Finds what a statement that changes nothing reads. */
final class ReadScan {

    private static final Set<String> BEFORE_TABLE = Set.of("FROM", "JOIN", "DESC", "DESCRIBE", "TABLE");
    private static final Set<String> SHOWN_SCHEMA = Set.of("TABLES", "DATABASES", "COLUMNS", "FULL", "SETTINGS");

    /** With any of these, a query may read a table that does not follow its FROM. */
    private static final Set<String> OTHER_SOURCES = Set.of("JOIN", "IN", "SETTINGS", "{");

    private static final Set<String> AFTER_ONLY_TABLE = Set.of("", "WHERE", "GROUP", "ORDER", "LIMIT", "FORMAT");

    /** What may come before a bracket in the queries that clients send as they connect. Other functions may read. */
    private static final Set<String> HARMLESS_CALLS = Set.of(
            "VERSION",
            "REVISION",
            "TIMEZONE",
            "DISPLAYNAME",
            "CURRENTUSER",
            "CURRENTDATABASE",
            "COUNT",
            "NUMBERS",
            "SELECT",
            "WHERE",
            "AND",
            "OR",
            "NOT");

    private ReadScan() {}

    /**
     * Whether the statement reads one of these tables of {@code system}. As the argument of a table function, such as
     * {@code clusterAllReplicas}, the name means ClickHouse's own table.
     */
    static boolean readsSystemTable(Tokens tokens, Set<String> names, String database) {
        int depth = 0;
        for (int at = 0; !tokens.get(at).isEnd(); at++) {
            depth += tokens.get(at).nesting();
            if (tokens.get(at).isAnyOf(BEFORE_TABLE)
                    || (depth == 0 && tokens.has(at, ",") && tokens.has(at + 2, "."))) {
                TableName table = tableAt(tokens, at + 1).inDatabase(database);
                if (table.database().equals(Schema.SYSTEM_DATABASE) && names.contains(table.table())) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whether the statement plainly reads nothing but the schema. */
    static boolean onlyDescribes(Tokens tokens) {
        boolean isPlain = tokens.indexes().noneMatch(at -> tokens.has(at, "(") || tokens.has(at, "SELECT"));
        if (tokens.has(0, "SHOW")) {
            return isPlain && (tokens.get(1).isAnyOf(SHOWN_SCHEMA) || tokens.has(1, "CREATE", "TABLE"));
        }
        return tokens.has(0, "SELECT") ? tokens.indexes().allMatch(at -> readsNoRows(tokens, at)) : isPlain;
    }

    static TableName tableAt(Tokens tokens, int at) {
        return tokens.has(at + 1, ".")
                ? new TableName(tokens.get(at).text(), tokens.get(at + 2).text())
                : new TableName("", tokens.get(at).text());
    }

    private static boolean readsNoRows(Tokens tokens, int at) {
        Token token = tokens.get(at);
        if (token.is("FROM")) {
            boolean isSchema = RequiredPermissions.toRead(tableAt(tokens, at + 1)) == Permission.DESCRIBE;
            boolean isNumbers = tokens.has(at + 1, "numbers", "(") && tokens.has(at + 4, ")");
            return (isSchema || isNumbers)
                    && tokens.get(at + (isSchema ? 4 : 5)).isAnyOf(AFTER_ONLY_TABLE);
        }
        return (!token.isAnyOf(OTHER_SOURCES) || tokens.has(at - 2, "system", "."))
                && (!token.isName() || !tokens.has(at + 1, "(") || token.isAnyOf(HARMLESS_CALLS));
    }
}
