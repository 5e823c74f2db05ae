package io.shardgate.interpreter;

import io.shardgate.auth.ViewFailures;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.ScriptReader;
import java.io.IOException;
import java.util.Optional;

/**
 * Runs a script's SQL statements in order, and stops at the first that fails. It checks each statement's permission and
 * passes the statement to the component that executes it.
 */
public final class Interpreter {
    private final StatementValidator validator;
    private final ClusterView cluster;
    private final DdlInterpreter ddl;
    private final QueryInterpreter queries;
    private final InsertService inserts;
    private final CommandHandler queueCommands;
    private final CommandHandler shardCommands;
    private final MutationInterpreter mutations;
    private final ActivityInterpreter activity;
    private final MemoryBudget memory;

    public Interpreter(
            StatementValidator validator,
            ClusterView cluster,
            DdlExecutor ddl,
            GatewayDrain drain,
            QueryInterpreter queries,
            InsertService inserts,
            CommandHandler queueCommands,
            CommandHandler shardCommands,
            MutationInterpreter mutations,
            ActivityInterpreter activity,
            MemoryBudget memory) {
        this.validator = validator;
        this.cluster = cluster;
        this.ddl = new DdlInterpreter(
                validator,
                cluster,
                ddl,
                drain,
                new AlterInterpreter(ddl, drain, mutations::checkTypes),
                queries,
                inserts,
                shardCommands);
        this.queries = queries;
        this.inserts = inserts;
        this.queueCommands = queueCommands;
        this.shardCommands = shardCommands;
        this.mutations = mutations;
        this.activity = activity;
        this.memory = memory;
    }

    public void run(ScriptReader script, Session start, ClientExchange client) throws IOException {
        Session session = start;
        int done = 0;
        try {
            while (script.hasNext()) {
                session = session.after(runNext(script, session, client));
                session.tracker().succeeded();
                done++;
            }
        } catch (ShardgateException failure) {
            throw ViewFailures.shownTo(session.user(), failure.withMessage(failurePrefix(done) + failure.message()));
        }
        if (done == 0) {
            throw ErrorCode.SYNTAX_ERROR.exception("Empty query");
        }
    }

    /** Returns what the message of a failure starts with, after this many statements of its script have succeeded. */
    public static String failurePrefix(int done) {
        return done == 0 ? "" : "Statement " + (done + 1) + " failed, and those before it stand: ";
    }

    /**
     * Parses and runs one statement. The syntax tree of a long statement takes much memory, which is reserved while it
     * runs. An insert releases that first, because it must not hold one reservation while it waits for another.
     */
    private Statement runNext(ScriptReader script, Session session, ClientExchange client) throws IOException {
        try (ParserMemory parserMemory = new ParserMemory(memory)) {
            Statement statement =
                    session.tracker().beginNext(script, parserMemory::reserve, session.database(), session.settings());
            Statement inner = statement instanceof Statement.WithSettings wrapped ? wrapped.statement() : statement;
            if (inner instanceof Statement.InsertData
                    || inner instanceof Statement.InsertSelect
                    || inner instanceof Statement.CreateTableAsSelect) {
                parserMemory.close();
            }
            if (statement instanceof Statement.WithSettings wrapped) {
                run(wrapped.statement(), script, session.withSettings(wrapped.settings()), client);
                return wrapped.statement();
            }
            run(statement, script, session, client);
            return statement;
        }
    }

    private void run(Statement statement, ScriptReader script, Session session, ClientExchange client)
            throws IOException {
        RequiredPermissions.check(statement, session, cluster::schema);
        client.begin(statement);
        Optional<QueryInterpreter.Result> result = queries.run(statement, session);
        if (result.isPresent()) {
            TrackedResult.send(result.get(), session, client);
        } else if (statement instanceof Statement.KillQuery kill) {
            validator.checkCluster(kill);
            TrackedResult.send(activity.kill(kill, session), session, client);
        } else if (statement instanceof Statement.SetSettings || statement instanceof Statement.Use) {
            Session changed = session.after(statement);
            cluster.schema().checkDatabase(changed.database());
            client.sessionChanged(statement, changed);
        } else {
            write(statement, script, session, client);
        }
    }

    private void write(Statement statement, ScriptReader script, Session session, ClientExchange client)
            throws IOException {
        ReadOnlyMode.checkWritable(session.settings());
        validator.checkCluster(statement);
        if (statement instanceof Statement.FlushBuffers) {
            // An asynchronous insert is answered only once it is committed or queued, so only the log has a buffer.
            activity.flushLogs();
            return;
        }
        if (statement instanceof Statement.InsertData insert) {
            InsertRequest request = InsertRequests.of(
                    insert.table(), insert.columns(), session.withSettings(insert.settings()), cluster);
            client.inserted(client.insert(inserts, request, insert.format(), script.data()), session);
        } else if (statement instanceof Statement.InsertSelect insert) {
            Session own = session.withSettings(insert.settings());
            client.inserted(
                    inserts.fromQuery(
                            InsertRequests.of(insert.table(), insert.columns(), own, cluster),
                            () -> queries.select(insert.select(), own)),
                    session);
        } else if (statement instanceof Statement.AlterTable alter && mutations.isNeededFor(alter, session)) {
            mutations.run(alter, session, definition -> ddl.run(definition, session));
        } else if (statement instanceof Statement.KillMutation kill) {
            client.result(mutations.kill(kill, session));
        } else if (statement instanceof Statement.Ddl definition) {
            ddl.run(definition, session);
        } else if (statement instanceof Statement.CreateTableAsSelect create) {
            ddl.run(create, session);
        } else if (statement instanceof Statement.FlushDistributed || statement instanceof Statement.SwitchSends) {
            queueCommands.run(statement, session);
        } else {
            shardCommands.run(statement, session);
        }
    }
}
