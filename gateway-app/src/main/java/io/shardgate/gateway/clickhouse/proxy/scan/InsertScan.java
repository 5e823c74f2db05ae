package io.shardgate.gateway.clickhouse.proxy.scan;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.util.Set;

/**
 * Finds where the rows of an insert come from. An insert passes through only if it is seen to have a query. Any other
 * goes to our parser or is refused, so rows in a request never reach ClickHouse past the queue.
 */
final class InsertScan {

    private static final Set<String> DATA = Set.of("VALUES", "FORMAT");
    private static final Set<String> QUERY = Set.of("SELECT", "WITH");

    /** A word after one of these is a name or a value, even if it is spelled like a keyword. */
    private static final Set<String> BEFORE_NAME = Set.of("INTO", "TABLE", "FUNCTION", "SETTINGS", "BY", ".", ",", "=");

    private InsertScan() {}

    /** Whether the statement is an insert that our parser must read. Only its head is looked at. */
    static boolean isOurs(Tokens tokens) {
        if (!tokens.has(0, "INSERT") || hasQuery(tokens, 1)) {
            return false;
        }
        if (tokens.has(1, "INTO", "FUNCTION") || tokens.has(1, "INTO", "TABLE", "FUNCTION")) {
            throw refused("INSERT INTO FUNCTION with data", "Insert into a table");
        }
        return true;
    }

    /** For a statement that is not {@link #isOurs ours}: whether it inserts from a query. Throws if it has data. */
    static boolean insertsFromQuery(Tokens tokens) {
        boolean inserts = false;
        boolean readsInput = false;
        int depth = 0;
        for (int at = 0; !tokens.get(at).isEnd(); at++) {
            depth += tokens.get(at).nesting();
            if (depth == 0 && tokens.has(at, "INSERT", "INTO") && !tokens.has(at + 2, "OUTFILE")) {
                if (!hasQuery(tokens, at + 1)) {
                    throw refused("An INSERT with data inside another statement", "Begin the statement with INSERT");
                }
                inserts = true;
            }
            readsInput |= tokens.get(at).text().equalsIgnoreCase("input") && tokens.has(at + 1, "(");
            if (inserts && readsInput) {
                throw refused(
                        "An INSERT that selects from input()",
                        "Insert into a table whose defaults or views compute the columns");
            }
        }
        return inserts;
    }

    /** A query in brackets cannot be told from a column list, so it counts only if no data follows. */
    private static boolean hasQuery(Tokens tokens, int into) {
        boolean hasQueryInBrackets = false;
        boolean expectsName = false;
        int depth = 0;
        for (int at = into; !tokens.get(at).isEnd(); at++) {
            Token token = tokens.get(at);
            depth += token.nesting();
            if (depth != 0) {
                hasQueryInBrackets |= token.isAnyOf(QUERY);
            } else if (!expectsName && token.isAnyOf(DATA)) {
                return false;
            } else if (!expectsName && token.isAnyOf(QUERY)) {
                return true;
            }
            boolean isTargetKind = tokens.has(at - 1, "INTO") || tokens.has(at - 2, "INTO", "TABLE");
            expectsName = expectsName
                    ? isTargetKind && (token.is("TABLE") || token.is("FUNCTION"))
                    : token.isAnyOf(BEFORE_NAME);
        }
        return hasQueryInBrackets;
    }

    private static ShardgateException refused(String what, String alternative) {
        return ErrorCode.NOT_IMPLEMENTED.exception(what + " cannot be queued, and nothing was stored. " + alternative
                + ", or send it to ClickHouse directly");
    }
}
