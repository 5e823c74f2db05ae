package io.shardgate.local.check;

import io.shardgate.sql.parser.SqlToken;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Checks scripts one after the other, each on the schema that those before it have left. */
final class ScriptCheck {
    private final DryRun server = new DryRun();

    /** Where a refusal first touched the table of each name. The table may differ from what its author expects. */
    private final Map<String, String> affectedTables = new HashMap<>();

    private int statements;
    private int refused;

    /** Returns a line for each finding, in the form that compilers use. */
    List<String> check(String file, String script) {
        List<String> report = new ArrayList<>();
        for (StatementText statement : StatementText.inScript(script)) {
            int subject = statement.subject();
            if (statement.at(subject + 1).is(".")) {
                server.assumeDatabase(statement.at(subject).text());
            }
            List<Finding> findings = new ArrayList<>(unknownClusters(statement));
            findings.addAll(StatementCheck.run(server, statement));
            statements++;
            refused += findings.isEmpty() ? 0 : 1;
            for (Finding finding : findings) {
                String place = file + ":" + finding.line();
                report.add(place + ": " + finding.message() + (finding.standsAlone() ? "" : possibleCause(statement)));
                tablesOf(statement).forEach(table -> affectedTables.putIfAbsent(table, place));
            }
        }
        return report;
    }

    int statements() {
        return statements;
    }

    int refused() {
        return refused;
    }

    /** One property mends every mention of a cluster's name, so only the first is a finding. */
    private List<Finding> unknownClusters(StatementText statement) {
        return IntStream.range(2, statement.size())
                .filter(i ->
                        (statement.at(i - 2).is("ON") && statement.at(i - 1).is("CLUSTER"))
                                || (statement.at(i - 2).is("Distributed")
                                        && statement.at(i - 1).is("(")))
                .mapToObj(statement::at)
                .flatMap(name ->
                        server.assumeCluster(name.unquoted()).map(refusal -> Finding.of(name.line(), refusal)).stream())
                .toList();
    }

    private String possibleCause(StatementText statement) {
        return statement.tokens().stream()
                .map(token -> affectedTables.get(token.unquoted()))
                .filter(Objects::nonNull)
                .findFirst()
                .map(place -> " (this may follow from " + place + ")")
                .orElse("");
    }

    /** The table that the statement is about, and the new names that a RENAME gives. */
    private static List<String> tablesOf(StatementText statement) {
        return IntStream.range(0, statement.size())
                .filter(i -> i == statement.subject()
                        || (statement.at(0).is("RENAME") && statement.at(i - 1).is("TO")))
                .mapToObj(i -> statement.at(statement.at(i + 1).is(".") ? i + 2 : i))
                .map(SqlToken::unquoted)
                .toList();
    }
}
