package io.shardgate.local.check;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.sql.parser.SqlToken;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Tries each function and each result column of a refused query or expression by itself. */
final class ExpressionScan {
    /** What may stand before a parenthesis and is no function. */
    private static final Set<String> KEYWORDS = Set.of(
            "ALL",
            "AND",
            "APPLY",
            "AS",
            "BETWEEN",
            "BY",
            "CASE",
            "CHECK",
            "ELSE",
            "EXCEPT",
            "FILTER",
            "FROM",
            "HAVING",
            "IN",
            "INTERSECT",
            "JOIN",
            "ON",
            "OR",
            "OVER",
            "PREWHERE",
            "REPLACE",
            "SELECT",
            "SETS",
            "THEN",
            "UNION",
            "USING",
            "WHEN",
            "WHERE",
            "WITH",
            "DEFAULT",
            "MATERIALIZED",
            "ALIAS",
            "EPHEMERAL",
            "KEY");

    /** The clauses that are expressions or queries. The calls in the others name codecs, engines and the like. */
    private static final Set<String> SCANNED = Set.of(
            "SELECT",
            "WITH",
            "DEFAULT",
            "MATERIALIZED",
            "ALIAS",
            "EPHEMERAL",
            "PARTITION",
            "ORDER",
            "PRIMARY",
            "SAMPLE");

    private ExpressionScan() {}

    static List<Finding> findings(DryRun server, StatementText text) {
        if (!text.at(0).isAnyOf(SCANNED)) {
            return List.of();
        }
        Map<String, Finding> byMessage = new LinkedHashMap<>();
        for (int i = 0; i < text.size(); i++) {
            SqlToken token = text.at(i);
            List<Finding> found = new ArrayList<>();
            if (token.is("SELECT")) {
                found.addAll(resultColumns(text, i + 1));
            } else if (isFunction(text, i)) {
                server.refusal("SELECT " + token.text() + "([0])")
                        .filter(refusal -> refusal.code() == ErrorCode.UNKNOWN_FUNCTION)
                        .ifPresent(refusal -> found.add(Finding.of(token.line(), refusal)));
            }
            found.forEach(finding -> byMessage.putIfAbsent(finding.message(), finding));
        }
        return List.copyOf(byMessage.values());
    }

    private static boolean isFunction(StatementText text, int index) {
        SqlToken name = text.at(index);
        return name.isWord()
                && text.at(index + 1).is("(")
                && !name.isAnyOf(KEYWORDS)
                && !text.at(index - 1).isAnyOf(Set.of("FROM", "JOIN"))
                && Refusal.of(() -> SqlParser.type(name.text()))
                        .filter(refusal -> refusal.code() == ErrorCode.UNKNOWN_TYPE)
                        .isPresent();
    }

    private static List<Finding> resultColumns(StatementText text, int first) {
        int end = text.find(
                first, text.size(), i -> text.at(i).is("FROM") || text.at(i).is(")"));
        List<Finding> findings = new ArrayList<>();
        for (int from = first, to; from < end; from = to + 1) {
            to = text.find(from, end, i -> text.at(i).is(","));
            StatementText column = text.slice(from, to);
            Refusal.of(() -> SqlParser.select("SELECT " + column.sql()))
                    .filter(refusal -> refusal.code() == ErrorCode.NOT_IMPLEMENTED)
                    .ifPresent(refusal -> findings.add(Finding.of(column.at(0).line(), refusal)));
        }
        return findings;
    }
}
