package io.shardgate.gateway.clickhouse.proxy.scan;

import io.shardgate.auth.Permission;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/** A statement that has been classified by its tokens. Unless it is ours, all of them have been read. */
public final class ScannedStatement {

    private static final Set<String> QUERIES = Set.of("SELECT", "WITH", "FROM", "(", "DESC", "DESCRIBE");
    private static final Set<String> OTHER_READS = Set.of("SHOW", "EXISTS");
    private static final Set<String> REMOVALS = Set.of("TRUNCATE", "DROP", "DETACH", "RENAME", "EXCHANGE", "REPLACE");
    private static final Set<String> DEFINITION_STARTS = Set.of("(", "AS", "ENGINE");
    private static final Set<String> BEFORE_NAME = Set.of("TABLE", "VIEW", "DICTIONARY", ".");

    private final Tokens tokens;
    private final StatementKind kind;

    /**
     * Throws for an insert with data that we cannot queue.
     *
     * @param bytes returns the statement's byte at an offset, or -1 past the end of the script
     * @param ownTables the tables of {@code system} that the gateway answers for
     * @param database the current database, or an empty string
     */
    public ScannedStatement(IntUnaryOperator bytes, Set<String> ownTables, String database) {
        tokens = new Tokens(bytes);
        kind = classify(tokens, ownTables, database);
    }

    public StatementKind kind() {
        return kind;
    }

    /** The length in bytes of a statement that is not ours. */
    public int length() {
        return tokens.length();
    }

    /** What the user's roles must allow, for a statement that is not ours and the settings of its request. */
    public List<Permission> permissions(Map<String, String> settings) {
        Stream<Permission> own = switch (kind) {
            case READ -> Stream.of(ReadScan.onlyDescribes(tokens) ? Permission.DESCRIBE : Permission.READ);
            case SESSION -> Stream.concat(Stream.of(Permission.DESCRIBE), SettingScan.ofSet(tokens));
            case INSERT_SELECT -> Stream.of(Permission.INSERT, Permission.READ);
            case CHANGE, OURS -> Stream.of(Permission.ADMINISTER);
        };
        return Stream.concat(own, SettingScan.ofRequest(settings)).toList();
    }

    /** Whether later statements of its session depend on it. */
    public boolean changesSession() {
        return kind == StatementKind.SESSION
                || changesIdentityOrTransaction()
                || createdTemporaryTable().isPresent();
    }

    /** Whether it makes later statements of its session run as another user, or in a transaction. */
    public boolean changesIdentityOrTransaction() {
        return tokens.has(0, "BEGIN") || tokens.has(0, "START", "TRANSACTION") || tokens.has(0, "EXECUTE", "AS");
    }

    /** The database that a {@code USE} names, unless a query parameter gives it. */
    public Optional<String> usedDatabase() {
        Token name = tokens.get(tokens.has(1, "DATABASE") && !tokens.get(2).isEnd() ? 2 : 1);
        return tokens.has(0, "USE") && name.isName() ? Optional.of(name.text()) : Optional.empty();
    }

    /** The name is empty if a query parameter gives it. */
    public Optional<String> createdTemporaryTable() {
        int at = tokens.has(0, "CREATE", "OR", "REPLACE") ? 3 : 1;
        if (kind != StatementKind.CHANGE || tokens.has(0, "DROP") || !tokens.has(at, "TEMPORARY", "TABLE")) {
            return Optional.empty();
        }
        Token name = tokens.get(at + (tokens.has(at + 2, "IF", "NOT", "EXISTS") ? 5 : 2));
        return Optional.of(name.isName() ? name.text() : "");
    }

    /** The table that it drops, if it names no database. ClickHouse then drops a temporary table of that name first. */
    public Optional<String> droppedTable() {
        int table = tokens.has(1, "TEMPORARY") ? 2 : 1;
        int name = table + (tokens.has(table + 1, "IF", "EXISTS") ? 3 : 1);
        return tokens.has(0, "DROP") && tokens.has(table, "TABLE") && !tokens.has(name + 1, ".")
                ? Optional.of(tokens.get(name).text())
                : Optional.empty();
    }

    /** Whether it empties, drops or renames what it {@linkplain #names names}. */
    public boolean removesTables() {
        return tokens.get(0).isAnyOf(REMOVALS) || tokens.has(0, "CREATE", "OR", "REPLACE");
    }

    /**
     * Returns the tables that the statement may name.
     *
     * @param database the current database, or an empty string if that is not known
     */
    public NamedTables names(String database, Map<String, String> parameters) {
        List<Token> resolved = new ArrayList<>();
        // The tables that a replacement's definition reads stay as they are.
        for (int at = 0; !tokens.get(at).isEnd() && !startsReplacementsDefinition(at); at++) {
            if (tokens.has(at, "{") && tokens.has(at + 2, ":", "Identifier", "}")) {
                resolved.add(new Token(
                        Token.Type.QUOTED_NAME,
                        parameters.getOrDefault(tokens.get(at + 1).text(), "")));
                at += 4;
            } else {
                resolved.add(tokens.get(at));
            }
        }
        Set<TableName> tables = new HashSet<>();
        for (int at = 1; at < resolved.size(); at++) {
            String qualifier = at > 1 && resolved.get(at - 1).is(".")
                    ? resolved.get(at - 2).text()
                    : database;
            tables.add(new TableName(qualifier, resolved.get(at).text()));
        }
        boolean isOfDatabase = tokens.has(1, "DATABASE") || tokens.has(1, "TABLES") || tokens.has(1, "ALL", "TABLES");
        return new NamedTables(tables, database, isOfDatabase);
    }

    private boolean startsReplacementsDefinition(int at) {
        return (tokens.has(0, "REPLACE") || tokens.has(0, "CREATE", "OR", "REPLACE"))
                && tokens.get(at).isAnyOf(DEFINITION_STARTS)
                && !tokens.get(at - 1).isAnyOf(BEFORE_NAME);
    }

    private static StatementKind classify(Tokens tokens, Set<String> ownTables, String database) {
        if (InsertScan.isOurs(tokens)
                || tokens.has(0, "SYSTEM", "FLUSH", "DISTRIBUTED")
                || tokens.has(0, "SYSTEM", "STOP", "DISTRIBUTED", "SENDS")
                || tokens.has(0, "SYSTEM", "START", "DISTRIBUTED", "SENDS")) {
            return StatementKind.OURS;
        }
        // EXPLAIN only describes an insert.
        boolean explains = tokens.has(0, "EXPLAIN");
        boolean inserts = !explains && InsertScan.insertsFromQuery(tokens);
        Token first = tokens.get(0);
        if (tokens.indexes().anyMatch(at -> tokens.has(at, "PARALLEL", "WITH"))) {
            return StatementKind.CHANGE;
        } else if (inserts) {
            return first.is("INSERT") || first.is("WITH") ? StatementKind.INSERT_SELECT : StatementKind.CHANGE;
        } else if (first.isAnyOf(QUERIES)) {
            return ReadScan.readsSystemTable(tokens, ownTables, database) ? StatementKind.OURS : StatementKind.READ;
        } else if (explains || first.isAnyOf(OTHER_READS) || tokens.has(0, "CHECK", "GRANT")) {
            return StatementKind.READ;
        }
        boolean isOfSession = first.is("USE") || (first.is("SET") && !tokens.has(1, "DEFAULT", "ROLE"));
        return isOfSession ? StatementKind.SESSION : StatementKind.CHANGE;
    }
}
