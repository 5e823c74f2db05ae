package io.shardgate.local.check;

import io.shardgate.local.check.Clause.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds the clauses of a statement by its brackets, commas and keywords, since the parser may refuse the statement. */
final class ClauseFinder {
    private static final Set<String> NOT_COLUMNS = Set.of("INDEX", "CONSTRAINT", "PROJECTION", "PRIMARY");

    private static final Set<String> DEFAULTS = Set.of("DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL");

    private static final Set<String> COLUMN_KEYWORDS = Set.of(
            "DEFAULT",
            "MATERIALIZED",
            "ALIAS",
            "EPHEMERAL",
            "CODEC",
            "TTL",
            "COMMENT",
            "STATISTICS",
            "SETTINGS",
            "COLLATE",
            "PRIMARY",
            "AFTER",
            "FIRST");

    private static final Set<String> TABLE_KEYWORDS = Set.of(
            "ENGINE",
            "PARTITION",
            "ORDER",
            "PRIMARY",
            "SAMPLE",
            "TTL",
            "SETTINGS",
            "COMMENT",
            "POPULATE",
            "REFRESH",
            "DEFINER",
            "AS");

    /** After one of these, a keyword is the name of a column in an expression. */
    private static final Set<String> BEFORE_OPERAND = Set.of(
            "BY",
            "KEY",
            "TTL",
            "AND",
            "OR",
            "NOT",
            "WHERE",
            "INTERVAL",
            "DEFAULT",
            "MATERIALIZED",
            "ALIAS",
            "AFTER",
            "TO");

    private final StatementText text;
    private final List<Clause> clauses = new ArrayList<>();

    private ClauseFinder(StatementText text) {
        this.text = text;
    }

    static List<Clause> clausesOf(StatementText statement) {
        ClauseFinder finder = new ClauseFinder(statement);
        if (statement.at(0).is("CREATE") && statement.subject() < statement.size()) {
            finder.create();
        } else {
            finder.other();
        }
        return finder.clauses;
    }

    private void create() {
        int afterName = text.subject() + 1;
        int open = text.find(afterName, text.size(), i -> text.at(i).is("(") || startsClause(i, TABLE_KEYWORDS));
        int next = open;
        if (text.at(open).is("(")) {
            next = text.find(open + 1, text.size(), i -> text.at(i).is(")"));
            elements(open, next++);
        }
        boolean hasOrderBy = hasKey(next, "ORDER");
        boolean isSorted = hasOrderBy || hasKey(next, "PRIMARY");
        boolean hasColumns =
                next > open || text.find(next, text.size(), i -> text.at(i).is("AS")) < text.size();
        for (int from = next, to; from < text.size() && !startsQuery(from); from = to) {
            to = text.find(from + 1, text.size(), i -> startsClause(i, TABLE_KEYWORDS));
            if (text.at(from).is("ENGINE")) {
                // A table without columns takes them from its engine, so no other engine can stand in.
                if (hasColumns) {
                    clauses.add(new Clause(Kind.ENGINE, from, to, isSorted ? "ENGINE = MergeTree" : "ENGINE = Memory"));
                }
            } else if (text.at(from).is("SETTINGS")) {
                settings(from, to);
            } else if (text.at(from).is(hasOrderBy ? "ORDER" : "PRIMARY")) {
                clauses.add(new Clause(Kind.OTHER, from, to, "ORDER BY tuple()"));
            } else if (!text.at(from).is("AS")) {
                clauses.add(new Clause(Kind.OTHER, from, to, ""));
            }
        }
    }

    private boolean hasKey(int from, String keyword) {
        return text.at(text.find(from, text.size(), i -> text.at(i).is(keyword) || startsQuery(i)))
                .is(keyword);
    }

    private boolean startsQuery(int index) {
        return text.at(index).is("AS") && text.at(index + 1).isAnyOf(Set.of("SELECT", "WITH", "("));
    }

    private void other() {
        int list = text.find(
                1, text.size(), i -> text.at(i).is("SETTINGS") || text.at(i).is("SETTING"));
        int add = text.find(0, list, i -> text.at(i).is("ADD") && text.at(i + 1).is("COLUMN"));
        if (add < list) {
            column(add + (text.at(add + 2).is("IF") ? 5 : 2), list);
        }
        if (text.at(list).is("SETTINGS")) {
            Set<String> rows = Set.of("VALUES", "FORMAT", "SELECT", "WITH");
            settings(list, text.find(list, text.size(), i -> text.at(i).isAnyOf(rows)));
        }
    }

    /** The elements between the two parentheses. One that is no column takes the comma before it along. */
    private void elements(int open, int close) {
        for (int comma = open, end; comma + 1 < close; comma = end) {
            end = text.find(comma + 1, close, i -> text.at(i).is(","));
            if (comma > open && text.at(comma + 1).isAnyOf(NOT_COLUMNS) && end - comma > 3) {
                clauses.add(new Clause(Kind.OTHER, comma, end, ""));
            } else {
                column(comma + 1, end);
            }
        }
    }

    private void column(int name, int end) {
        int type = name + 1;
        while (text.at(type).is(".")) {
            type += 2;
        }
        int from = text.find(type, end, i -> text.at(i).isAnyOf(COLUMN_KEYWORDS));
        boolean hasType = from > type;
        if (hasType) {
            clauses.add(new Clause(Kind.TYPE, type, from, "String"));
        }
        for (int to; from < end; from = to) {
            to = text.find(from + 1, end, i -> startsClause(i, COLUMN_KEYWORDS));
            clauses.add(
                    new Clause(Kind.OTHER, from, to, !hasType && text.at(from).isAnyOf(DEFAULTS) ? "String" : ""));
        }
    }

    private void settings(int keyword, int end) {
        for (int from = keyword, to; from < end; from = to) {
            to = text.find(from + 1, end, i -> text.at(i).is(","));
            clauses.add(new Clause(Kind.SETTING, from, to, ""));
        }
    }

    private boolean startsClause(int index, Set<String> keywords) {
        String previous = text.at(index - 1).text();
        boolean followsOperator =
                previous.matches("[-+*/%.,=<>|?:]+") || text.at(index - 1).isAnyOf(BEFORE_OPERAND);
        return text.at(index).isAnyOf(keywords) && !followsOperator;
    }
}
