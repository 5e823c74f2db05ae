package io.shardgate.gateway.clickhouse.proxy;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.shardgate.auth.Permission;
import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.proxy.access.AccessPolicy;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.interpreter.ClientExchange;
import io.shardgate.interpreter.CommandHandler;
import io.shardgate.interpreter.InsertRequests;
import io.shardgate.interpreter.ParserMemory;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.RequiredPermissions;
import io.shardgate.interpreter.Session;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.interpreter.TrackedResult;
import io.shardgate.query.QueryEngine;
import io.shardgate.querylog.StatementFacts;
import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.ScriptReader;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs the statements that do not pass through: inserts with data, and those about the queue. */
public final class OwnStatements {

    private final ClusterView cluster;
    private final InsertService inserts;
    private final CommandHandler queueCommands;
    private final QueryInterpreter queries;
    private final Set<String> systemTables;
    private final AccessPolicy access;
    private final MemoryBudget memory;

    public OwnStatements(
            ClusterView cluster,
            InsertService inserts,
            CommandHandler queueCommands,
            QueryEngine engine,
            List<SystemTableProvider> system,
            AccessPolicy access,
            MemoryBudget memory,
            Clock clock) {
        this.cluster = cluster;
        this.inserts = inserts;
        this.queueCommands = queueCommands;
        this.access = access;
        this.memory = memory;
        systemTables = system.stream()
                .flatMap(some -> some.tables().stream())
                .map(SystemTable::name)
                .collect(toSet());
        queries = new QueryInterpreter(
                engine,
                () -> {
                    throw mixedQuery();
                },
                (table, schema, settings, onClose) -> {
                    throw mixedQuery();
                },
                system,
                clock);
    }

    Set<String> systemTables() {
        return systemTables;
    }

    void runNext(ScriptReader script, StatementContext context, ClientExchange client) throws IOException {
        Session session = context.ownSession();
        try (ParserMemory parserMemory = new ParserMemory(memory)) {
            Statement statement = session.tracker()
                    .beginNext(
                            script,
                            parserMemory::reserve,
                            context.database().orElse(session.database()),
                            session.settings());
            if (statement instanceof Statement.WithSettings wrapped) {
                statement = wrapped.statement();
                session = session.withSettings(wrapped.settings());
            }
            client.begin(statement);
            if (statement instanceof Statement.InsertData insert) {
                // An insert must not hold one reservation while it waits for another.
                parserMemory.close();
                InsertRequest request = admit(insert, session, context);
                // The caller's default database is known only now.
                session.tracker()
                        .begin(StatementFacts.parsed(
                                script.lastText(), insert, request.table().database(), session.settings()));
                client.inserted(client.insert(inserts, request, insert.format(), script.data()), session);
            } else if (statement instanceof Statement.FlushDistributed flush) {
                command(flush, inDatabaseFor(flush.table(), session, context));
            } else if (statement instanceof Statement.SwitchSends sends) {
                command(sends, inDatabaseFor(sends.table(), session, context));
            } else {
                query(statement, inDatabaseFor(null, session, context), client);
            }
        }
    }

    private InsertRequest admit(Statement.InsertData insert, Session session, StatementContext context) {
        session.user().require(Permission.INSERT);
        ReadOnlyMode.checkWritable(session.settings());
        RemoteSession remote = context.session();
        if (!remote.obstacle().isEmpty()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("An insert of this session cannot be queued, because "
                    + remote.obstacle() + ". Insert outside the session");
        }
        if (insert.table().database().isEmpty()
                && remote.temporaryTables().contains(insert.table().table())) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    insert.table() + " is a temporary table of this session, which the"
                            + " queue cannot reach. Fill it with INSERT … SELECT, for example from values() or format()");
        }
        Session own = inDatabaseFor(insert.table(), session, context).withSettings(insert.settings());
        InsertRequest request = InsertRequests.of(insert.table(), insert.columns(), own, cluster);
        access.checkInsert(context.caller(), request);
        return request;
    }

    private void command(Statement command, Session session) {
        RequiredPermissions.check(command, session, cluster::schema);
        ReadOnlyMode.checkWritable(session.settings());
        queueCommands.run(command, session);
    }

    private void query(Statement statement, Session session, ClientExchange client) throws IOException {
        QueryInterpreter.Result result = queries.run(statement, session)
                .orElseThrow(() -> ErrorCode.NOT_IMPLEMENTED.exception(
                        "The gateway cannot tell where this insert's rows come from. Put its table's name in quotes"));
        TrackedResult.send(result, session, client);
    }

    /** Finding the caller's default database may take a call to ClickHouse, so that is done only if the table needs it. */
    private Session inDatabaseFor(@Nullable TableName table, Session session, StatementContext context) {
        return session.withDatabase(context.database()
                .orElseGet(() -> table != null && table.database().isEmpty()
                        ? access.defaultDatabase(context.caller())
                        : session.database()));
    }

    private ShardgateException mixedQuery() {
        return ErrorCode.NOT_IMPLEMENTED.exception("The gateway answers this query itself, because it reads one of "
                + systemTables.stream().sorted().map(name -> "system." + name).collect(joining(", "))
                + ". So it cannot also read ClickHouse's tables. Send two queries");
    }
}
