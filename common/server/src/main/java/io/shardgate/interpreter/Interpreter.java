package io.shardgate.interpreter;

import static java.util.Objects.requireNonNull;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.settings.RequestLimits;
import io.shardgate.sql.ast.InsertColumn;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.ScriptReader;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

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
    private final MemoryBudget memory;

    public Interpreter(
            StatementValidator validator,
            ClusterView cluster,
            DdlExecutor ddl,
            QueryInterpreter queries,
            InsertService inserts,
            CommandHandler queueCommands,
            CommandHandler shardCommands,
            MemoryBudget memory) {
        this.validator = validator;
        this.cluster = cluster;
        this.ddl = new DdlInterpreter(validator, cluster, ddl, queries, inserts, shardCommands);
        this.queries = queries;
        this.inserts = inserts;
        this.queueCommands = queueCommands;
        this.shardCommands = shardCommands;
        this.memory = memory;
    }

    public void run(ScriptReader script, Session start, ClientExchange client) throws IOException {
        Session session = start;
        int done = 0;
        try {
            while (script.hasNext()) {
                session = session.after(runNext(script, session, client));
                done++;
            }
        } catch (ShardgateException failure) {
            throw done == 0
                    ? failure
                    : failure.withMessage(
                            "Statement " + (done + 1) + " failed, and those before it stand: " + failure.message());
        }
        if (done == 0) {
            throw ErrorCode.SYNTAX_ERROR.exception("Empty query");
        }
    }

    /**
     * Parses and runs one statement. The syntax tree of a long statement takes much memory, which is reserved while it
     * runs. An insert releases that first, because it must not hold one reservation while it waits for another.
     */
    private Statement runNext(ScriptReader script, Session session, ClientExchange client) throws IOException {
        try (ParserMemory parserMemory = new ParserMemory()) {
            Statement statement = requireNonNull(script.next(parserMemory::reserve));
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
        session.user().require(RequiredPermissions.toRun(statement));
        Optional<QueryInterpreter.Result> result = queries.run(statement, session);
        if (result.isPresent()) {
            try {
                client.result(result.get());
            } finally {
                result.get().rows().close();
            }
        } else if (statement instanceof Statement.SetSettings || statement instanceof Statement.Use) {
            Session changed = session.after(statement);
            cluster.schema().checkDatabase(changed.database());
            client.sessionChanged(statement, changed);
        } else {
            write(statement, script, session, client);
        }
    }

    private void write(Statement statement, ScriptReader script, Session session, ClientExchange client) {
        ReadOnlyMode.checkWritable(session.settings());
        validator.checkCluster(statement);
        if (statement instanceof Statement.InsertData insert) {
            InsertRequest request = request(insert.table(), insert.columns(), session.withSettings(insert.settings()));
            client.inserted(inserts.fromBody(request, InputFormat.named(insert.format()), client.body(script.data())));
        } else if (statement instanceof Statement.InsertSelect insert) {
            Session own = session.withSettings(insert.settings());
            client.inserted(inserts.fromQuery(
                    request(insert.table(), insert.columns(), own), () -> queries.select(insert.select(), own)));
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

    private InsertRequest request(TableName table, List<InsertColumn> columns, Session session) {
        ReadOnlyMode.checkWritable(session.settings());
        TableName name = table.inDatabase(session.database());
        Supplier<List<String>> all =
                () -> cluster.schema().table(name).columns().implicitColumnList(false);
        // A list that is longer than any table names a column twice, which its start is enough to report.
        List<String> names = columns.stream()
                .flatMap(item -> item.names(all))
                .limit(RequestLimits.MAX_COLUMNS + 1)
                .toList();
        if (names.isEmpty() && !columns.isEmpty()) {
            throw ErrorCode.INCORRECT_QUERY.exception(
                    "The column list of the insert into " + name + " leaves no column");
        }
        return new InsertRequest(name, names, session.settings(), false);
    }

    /** The memory that the parser reserves for one statement. */
    private final class ParserMemory implements AutoCloseable {
        private MemoryBudget.Reservation reservation = () -> {};

        void reserve(long bytes) {
            reservation = memory.reserve(bytes);
        }

        @Override
        public void close() {
            reservation.close();
        }
    }
}
