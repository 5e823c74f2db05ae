package io.shardgate.local.check;

import io.shardgate.sql.parser.SqlToken;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The tokens of one statement, which need not parse. */
record StatementText(List<SqlToken> tokens) {
    private static final SqlToken NONE = new SqlToken("", ";", 0);

    private static final Set<String> OPENING = Set.of("(", "[", "{");
    private static final Set<String> CLOSING = Set.of(")", "]", "}");

    private static final Set<String> ALTER_VERBS = Set.of(
            "ADD",
            "ALTER",
            "APPLY",
            "ATTACH",
            "CLEAR",
            "COMMENT",
            "DELETE",
            "DETACH",
            "DROP",
            "FETCH",
            "FREEZE",
            "MATERIALIZE",
            "MODIFY",
            "MOVE",
            "REMOVE",
            "RENAME",
            "REPLACE",
            "RESET",
            "UPDATE");

    /** Splits a script at its semicolons, and leaves out the rows of its inserts. */
    static List<StatementText> inScript(String script) {
        StatementText whole = new StatementText(SqlToken.split(script));
        List<StatementText> statements = new ArrayList<>();
        int from = 0;
        for (int i = 0; i <= whole.size(); i++) {
            if (whole.at(i).is(";")) {
                if (i > from) {
                    statements.add(whole.slice(from, i).withoutRows());
                }
                from = i + 1;
            }
        }
        return statements;
    }

    private StatementText withoutRows() {
        if (!at(0).is("INSERT")) {
            return this;
        }
        int head = find(
                3,
                size(),
                i -> at(i).isAnyOf(Set.of("VALUES", "FORMAT", "SELECT"))
                        && !at(i - 1).is("."));
        return at(head).is("SELECT") ? this : slice(0, Math.min(size(), head + (at(head).is("FORMAT") ? 2 : 1)));
    }

    /** An ALTER as one statement for each of its actions, and any other statement as itself. */
    List<StatementText> actions() {
        int first = at(0).is("ALTER")
                ? find(3, size(), i -> startsAction(i) && !at(i - 1).is("."))
                : size();
        if (first == size()) {
            return List.of(this);
        }
        List<StatementText> actions = new ArrayList<>();
        for (int from = first, to; from < size(); from = to + 1) {
            to = find(from, size(), i -> at(i).is(",") && startsAction(i + 1));
            actions.add(new StatementText(Stream.concat(tokens.stream().limit(first), tokens.subList(from, to).stream())
                    .toList()));
        }
        return actions;
    }

    boolean startsAction(int index) {
        return at(at(index).is("(") ? index + 1 : index).isAnyOf(ALTER_VERBS);
    }

    int size() {
        return tokens.size();
    }

    /** The token at the index. Beyond either end there is a semicolon. */
    SqlToken at(int index) {
        return index >= 0 && index < size() ? tokens.get(index) : NONE;
    }

    StatementText slice(int from, int to) {
        return new StatementText(tokens.subList(from, to));
    }

    /** The first index in the range that passes the test and is not inside brackets, or else the range's end. */
    int find(int from, int to, IntPredicate test) {
        int depth = 0;
        for (int i = from; i < to; i++) {
            if (depth == 0 && test.test(i)) {
                return i;
            }
            depth += at(i).isAnyOf(OPENING) ? 1 : at(i).isAnyOf(CLOSING) ? -1 : 0;
        }
        return to;
    }

    /** The SQL with stand-ins for the given clauses. Tokens keep their lines, so that syntax errors name the right one. */
    String sqlWithout(Collection<Clause> absent) {
        StringBuilder sql = new StringBuilder();
        int line = 1;
        int next = 0;
        String listKeyword = "";
        for (Clause clause : Stream.concat(
                        absent.stream(), Stream.of(new Clause(Clause.Kind.OTHER, size(), size(), "")))
                .sorted(Comparator.comparingInt(Clause::from))
                .toList()) {
            for (; next < clause.from(); next++) {
                SqlToken token = at(next);
                String space = token.spaceBefore();
                sql.append("\n".repeat(Math.max(0, token.line() - line)))
                        .append(space.substring(space.lastIndexOf('\n') + 1));
                // When the first settings of a list are left out, the next takes over their keyword.
                sql.append(token.is(",") && !listKeyword.isEmpty() ? " " + listKeyword + " " : token.text());
                listKeyword = "";
                line = token.line()
                        + (int) token.text().chars().filter(c -> c == '\n').count();
            }
            if (clause.kind() == Clause.Kind.SETTING && !at(next).is(",")) {
                listKeyword = at(next).text();
            }
            sql.append(' ').append(clause.standIn()).append(' ');
            next = clause.to();
        }
        return sql.toString();
    }

    String sql() {
        return sqlWithout(List.of());
    }

    /** The index of the name of the table or view that the statement is about, which may be its database's name. */
    int subject() {
        Set<String> before = Set.of("TABLE", "TABLES", "VIEW", "DICTIONARY", "INTO", "IF", "NOT", "EXISTS");
        return IntStream.range(1, size())
                .filter(i -> at(i - 1).isAnyOf(before) && !at(i).isAnyOf(before))
                .findFirst()
                .orElse(size());
    }
}
