package io.shardgate.local.check;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.local.check.Clause.Kind;
import io.shardgate.sql.parser.SqlToken;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds everything that is refused in one statement, although a server stops at the first refusal. It starts from the
 * statement without any of its clauses, and puts back as many as it can. Those that stay out are the findings. So the
 * verdicts and their words are the server's own, and nothing here knows what Shardgate supports.
 */
final class StatementCheck {
    private final DryRun server;
    private final StatementText statement;
    private final Set<Clause> absent;

    /** Why the statement is refused even without its clauses, as a view is for its query. */
    private final Optional<ShardgateException> baseline;

    private StatementCheck(DryRun server, StatementText statement) {
        this.server = server;
        this.statement = statement;
        absent = new HashSet<>(ClauseFinder.clausesOf(statement));
        baseline = refusalWith(List.of());
    }

    /** Lists the refusals, and runs what remains of the statement, so that later statements find its table. */
    static List<Finding> run(DryRun server, StatementText statement) {
        if (server.run(statement.sql()).isEmpty()) {
            return List.of();
        }
        return statement.actions().stream()
                .flatMap(action -> new StatementCheck(server, action).findings().stream())
                .sorted(Comparator.comparingInt(Finding::line))
                .toList();
    }

    private List<Finding> findings() {
        if (baseline.isPresent() && baseline.get().code() == ErrorCode.SYNTAX_ERROR) {
            return List.of(Finding.of(statement.at(0).line(), baseline.get()));
        }
        // A clause may need a later one, as a key needs the setting that allows it.
        for (int before = Integer.MAX_VALUE; absent.size() < before; ) {
            before = absent.size();
            putBack(absentInOrder());
        }
        List<Finding> findings = new ArrayList<>();
        baseline.ifPresent(refusal -> findings.addAll(within(query(), firstLine(), refusal)));
        List<Clause> settings =
                absent.stream().filter(clause -> clause.kind() == Kind.SETTING).toList();
        boolean lacksEngine = absent.stream().anyMatch(clause -> clause.kind() == Kind.ENGINE);
        for (Clause clause : absentInOrder()) {
            if (lacksEngine && clause.kind() == Kind.SETTING) {
                continue;
            }
            // The settings of a missing engine are no findings of their own, and its refusal may quote them.
            List<Clause> tried = Stream.concat(
                            Stream.of(clause), clause.kind() == Kind.ENGINE ? settings.stream() : Stream.empty())
                    .toList();
            StatementText text = statement.slice(clause.from(), clause.to());
            int line = text.at(text.at(0).is(",") || clause.kind() == Kind.SETTING ? 1 : 0)
                    .line();
            refusalWith(tried).ifPresent(refusal -> findings.addAll(within(text, line, refusal)));
        }
        server.run(statement.sqlWithout(absent));
        return findings;
    }

    /** Halving keeps the number of tries small for a wide table with few refusals. */
    private void putBack(List<Clause> clauses) {
        if (refusalWith(clauses).map(ShardgateException::message).equals(baseline.map(ShardgateException::message))) {
            clauses.forEach(absent::remove);
        } else if (clauses.size() > 1) {
            putBack(clauses.subList(0, clauses.size() / 2));
            putBack(clauses.subList(clauses.size() / 2, clauses.size()));
        }
    }

    private Optional<ShardgateException> refusalWith(List<Clause> clauses) {
        Set<Clause> stillAbsent = new HashSet<>(absent);
        clauses.forEach(stillAbsent::remove);
        return server.refusal(statement.sqlWithout(stillAbsent));
    }

    private List<Clause> absentInOrder() {
        return absent.stream().sorted(Comparator.comparingInt(Clause::from)).toList();
    }

    /** The refusal, and any others that it hides in the same expressions. */
    private List<Finding> within(StatementText text, int line, ShardgateException refusal) {
        List<Finding> findings = new ArrayList<>(ExpressionScan.findings(server, text));
        if (findings.stream().noneMatch(finding -> finding.message().equals(refusal.message()))) {
            findings.add(Finding.of(line, refusal));
        }
        return findings;
    }

    /** The statement's query, or no text if it has none. */
    private StatementText query() {
        int query = statement.find(0, statement.size(), i -> statement.at(i).isAnyOf(Set.of("SELECT", "WITH")));
        return statement.slice(query, statement.size());
    }

    private int firstLine() {
        int action = statement.find(3, statement.size(), statement::startsAction);
        SqlToken first = statement.at(statement.at(0).is("ALTER") && action < statement.size() ? action : 0);
        return first.line();
    }
}
