package io.shardgate.auth;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The tables on which a user's roles hold. A grant is on a name, so it is the same whether or not a table has that name.
 *
 * @param databases those that are granted with all their tables
 */
public record TableGrants(boolean isAll, Set<String> databases, Set<TableName> tables) {
    public static final TableGrants ALL = new TableGrants(true, Set.of(), Set.of());

    private static final String NAME = "`[^`]+`|[^\\s.*`'\",;]+";
    private static final Pattern GRANT = Pattern.compile("(" + NAME + ")\\.(\\*|" + NAME + ")");

    public TableGrants {
        databases = Set.copyOf(databases);
        tables = Set.copyOf(tables);
    }

    /** Parses grants of the forms {@code db.*} and {@code db.table}. An empty list grants nothing. */
    public static TableGrants parse(List<String> grants) {
        Set<String> databases = new HashSet<>();
        Set<TableName> tables = new HashSet<>();
        for (String grant : grants) {
            Matcher parts = GRANT.matcher(grant.strip());
            if (!parts.matches()) {
                throw ErrorCode.BAD_ARGUMENTS.exception("'" + grant + "' is neither db.* nor db.table. Put a name that"
                        + " has a dot or a space in backquotes");
            }
            if (parts.group(2).equals("*")) {
                databases.add(unquoted(parts.group(1)));
            } else {
                tables.add(new TableName(unquoted(parts.group(1)), unquoted(parts.group(2))));
            }
        }
        return new TableGrants(false, databases, tables);
    }

    /** @param table a name with its database */
    public boolean covers(TableName table) {
        return coversAllOf(table.database()) || tables.contains(table);
    }

    public boolean coversAllOf(String database) {
        return isAll || databases.contains(database);
    }

    public boolean coversAnyOf(String database) {
        return coversAllOf(database)
                || tables.stream().anyMatch(table -> table.database().equals(database));
    }

    private static String unquoted(String name) {
        return name.startsWith("`") ? name.substring(1, name.length() - 1) : name;
    }
}
