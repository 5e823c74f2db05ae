package io.shardgate.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.Receipt;
import io.shardgate.interpreter.ClientExchange;
import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.ScriptReader;
import io.shardgate.testkit.runtime.FaultInjector;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** Sends statements to a gateway or a node of its choice, where every fault can reach them. */
final class SqlClient {
    static final String KILL = "KILL_MUTATION";

    private final FaultInjector faults;
    private final List<Machine<?>> machines;
    private final SimulatedNetwork network;
    private final Tally tally;

    /** No failure is trusted to mean that nothing happened. */
    enum Outcome {
        SUCCEEDED,
        /** The error says that running the statement again does nothing twice. */
        SAFE_TO_REPEAT,
        UNKNOWN;

        boolean isSuccess() {
            return this == SUCCEEDED;
        }
    }

    /** No statement of the simulation has data or a result that matters. */
    private static final class NoExchange implements ClientExchange {
        @Override
        public Receipt insert(InsertService inserts, InsertRequest request, String format, InputStream data) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void result(QueryInterpreter.Result result) {}

        @Override
        public void inserted(Receipt receipt) {}

        @Override
        public void sessionChanged(Statement statement, Session changed) {}
    }

    SqlClient(FaultInjector faults, List<Machine<?>> machines, SimulatedNetwork network, Tally tally) {
        this.network = network;
        this.faults = faults;
        this.machines = machines;
        this.tally = tally;
    }

    Outcome run(String kind, String sql) {
        return run(kind, sql, faults.oneOf(machines));
    }

    /** How many commands all statements have sent to the nodes. One that sends none changes no row. */
    int commandsSent() {
        return network.commandsSent();
    }

    /** Kills the mutations that one node knows to fail for ever. Only the nodes have system tables here. */
    void killFailingMutations() {
        List<Machine<?>> nodes = machines.stream()
                .filter(machine ->
                        machine.running().orElse(null) instanceof SimulatedNode node && node.hasFailingMutation())
                .toList();
        if (!nodes.isEmpty()) {
            run(KILL, "KILL MUTATION WHERE command LIKE '%intDiv%' AND NOT is_done", faults.oneOf(nodes));
        }
    }

    private Outcome run(String kind, String sql, Machine<?> machine) {
        int deaths = deaths();
        faults.record(sql + " at " + machine);
        Outcome outcome = machine.ask(app -> run(app.interpreter(), sql)).orElse(Outcome.UNKNOWN);
        faults.record("The outcome of " + kind + " is " + outcome);
        tally.count(kind, outcome.isSuccess(), deaths() > deaths);
        return outcome;
    }

    private Outcome run(Interpreter interpreter, String sql) {
        try {
            interpreter.run(
                    new ScriptReader(new ByteArrayInputStream(sql.getBytes(UTF_8)), Map.of(), 1 << 16),
                    Session.DEFAULT,
                    new NoExchange());
            return Outcome.SUCCEEDED;
        } catch (ShardgateException failure) {
            faults.record(failure.code() + ": " + failure.message());
            assertThat(failure.code()).as(failure.message()).isNotIn(ErrorCode.LOGICAL_ERROR, ErrorCode.SYNTAX_ERROR);
            return failure.message().contains("is safe to run") ? Outcome.SAFE_TO_REPEAT : Outcome.UNKNOWN;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private int deaths() {
        return machines.stream().mapToInt(Machine::deaths).sum();
    }
}
