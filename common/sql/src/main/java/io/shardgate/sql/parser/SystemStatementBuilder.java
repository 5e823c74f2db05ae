package io.shardgate.sql.parser;

import static java.util.stream.Collectors.joining;

import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.grammar.ClickHouseBaseVisitor;
import io.shardgate.sql.grammar.ClickHouseParser.DropReplicaContext;
import io.shardgate.sql.grammar.ClickHouseParser.FlushBuffersContext;
import io.shardgate.sql.grammar.ClickHouseParser.FlushContext;
import io.shardgate.sql.grammar.ClickHouseParser.KillContext;
import io.shardgate.sql.grammar.ClickHouseParser.OptimizeContext;
import io.shardgate.sql.grammar.ClickHouseParser.RepairReplicaContext;
import io.shardgate.sql.grammar.ClickHouseParser.SwitchMergesContext;
import io.shardgate.sql.grammar.ClickHouseParser.SwitchSendsContext;
import java.util.Locale;
import java.util.Set;

/** Builds the statements that steer background work: SYSTEM, OPTIMIZE and KILL. */
final class SystemStatementBuilder extends ClickHouseBaseVisitor<Statement> {
    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;
    private final String format;

    SystemStatementBuilder(ExpressionBuilder expressions, String format) {
        this.expressions = expressions;
        this.format = format;
        terminals = expressions.terminals();
    }

    @Override
    public Statement visitOptimize(OptimizeContext optimize) {
        return new Statement.Optimize(
                terminals.table(optimize.table()),
                terminals.cluster(optimize),
                new PartitionCommandBuilder(expressions).selector(optimize.partition()),
                optimize.FINAL() != null);
    }

    @Override
    public Statement visitKill(KillContext kill) {
        String mode = kill.SYNC() != null
                ? "SYNC"
                : kill.WORD() == null ? "ASYNC" : kill.WORD().getText().toUpperCase(Locale.ROOT);
        if (!Set.of("SYNC", "ASYNC", "TEST").contains(mode)) {
            throw FailFastParser.syntaxError(kill.WORD().getSymbol(), "SYNC, ASYNC or TEST was expected");
        }
        if (kill.QUERY() != null) {
            return new Statement.KillQuery(
                    terminals.cluster(kill),
                    expressions.checked(kill.expression()),
                    Statement.KillMode.valueOf(mode),
                    format);
        }
        return new Statement.KillMutation(
                terminals.cluster(kill), expressions.checked(kill.expression()), mode.equals("TEST"), format);
    }

    @Override
    public Statement visitSwitchMerges(SwitchMergesContext merges) {
        TableName table = merges.table() == null ? null : terminals.table(merges.table());
        return new Statement.SwitchMerges(
                table, terminals.cluster(merges), merges.STOP() != null, merges.TTL() != null);
    }

    @Override
    public Statement visitFlush(FlushContext flush) {
        return new Statement.FlushDistributed(terminals.table(flush.table()), terminals.cluster(flush));
    }

    @Override
    public Statement visitFlushBuffers(FlushBuffersContext flush) {
        String buffer = flush.WORD().stream()
                .map(word -> word.getText().toUpperCase(Locale.ROOT))
                .collect(joining(" INSERT "));
        if (!buffer.equals("LOGS") && !buffer.equals("ASYNC INSERT QUEUE")) {
            throw UnsupportedSyntax.error("SYSTEM FLUSH " + buffer, "Leave the statement out");
        }
        return new Statement.FlushBuffers(terminals.cluster(flush));
    }

    @Override
    public Statement visitSwitchSends(SwitchSendsContext sends) {
        TableName table = sends.table() == null ? null : terminals.table(sends.table());
        return new Statement.SwitchSends(table, terminals.cluster(sends), sends.STOP() != null);
    }

    @Override
    public Statement visitRepairReplica(RepairReplicaContext repair) {
        TableName table = terminals.table(repair.table());
        return repair.SYNC() != null
                ? new Statement.SyncReplica(table, terminals.cluster(repair))
                : new Statement.RestoreReplica(table, terminals.cluster(repair));
    }

    @Override
    public Statement visitDropReplica(DropReplicaContext drop) {
        return new Statement.DropReplica(terminals.text(drop.value()));
    }
}
