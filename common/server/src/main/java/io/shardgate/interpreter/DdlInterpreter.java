package io.shardgate.interpreter;

import io.shardgate.auth.User;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.Producer;
import io.shardgate.insert.Receipt;
import io.shardgate.interpreter.grants.SchemaGrants;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.schema.ddl.TableFromQuery;
import io.shardgate.settings.InsertSettings;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the statements that change the schema, including those that also fill what they create. */
final class DdlInterpreter {
    private static final Logger LOG = LoggerFactory.getLogger(DdlInterpreter.class);

    /** The rows must be stored when the insert returns. Nothing sends them again, so equal blocks are no retries. */
    private static final Map<String, String> FILL_SETTINGS = Map.of(
            InsertSettings.FOREGROUND.name(), "1", InsertSettings.ASYNC.name(), "0", "deduplicate_insert", "disable");

    private final StatementValidator validator;
    private final ClusterView cluster;
    private final DdlExecutor ddl;
    private final GatewayDrain drain;
    private final AlterInterpreter alterations;
    private final QueryInterpreter queries;
    private final InsertService inserts;
    private final CommandHandler shardCommands;

    DdlInterpreter(
            StatementValidator validator,
            ClusterView cluster,
            DdlExecutor ddl,
            GatewayDrain drain,
            AlterInterpreter alterations,
            QueryInterpreter queries,
            InsertService inserts,
            CommandHandler shardCommands) {
        this.validator = validator;
        this.cluster = cluster;
        this.ddl = ddl;
        this.drain = drain;
        this.alterations = alterations;
        this.queries = queries;
        this.inserts = inserts;
        this.shardCommands = shardCommands;
    }

    void run(Statement.Ddl statement, Session session) {

        if (statement instanceof Statement.CreateView view && view.populate()) {
            populate(view, session);
        } else if (statement instanceof Statement.RenameTables
                || statement instanceof Statement.ExchangeTables
                || statement instanceof Statement.RenameDatabase) {
            rename(statement, session);
        } else if (statement instanceof Statement.AlterTable alter) {
            alterations.run(alter, session, schema -> changed(schema, alter, session));
        } else {
            ddl.apply(schema -> changed(schema, statement, session));
        }
    }

    void run(Statement.CreateTableAsSelect statement, Session session) {
        Schema schema = cluster.schema();
        TableName name = statement.create().table().inDatabase(session.database());
        if (statement.create().mode() == Statement.CreateMode.IF_NOT_EXISTS
                && schema.tables().containsKey(name)) {
            return;
        }
        Statement.CreateTable create = TableFromQuery.declared(
                statement,
                queries.describer(session).describe(statement.select(), schema, session.database(), session.settings()),
                schema,
                session.database());
        if (statement.empty()) {
            run(create, session);
            return;
        }
        // A statement that is going to be refused is refused before the query runs, and under the table's own name.
        changed(schema, create, session);
        Statement.CreateTable staging = TableFromQuery.staging(create);
        TableName stagingName = staging.table().inDatabase(session.database());
        // No grant need cover the staging table's name. It is checked as the table that it stands for.
        Session ofStaging = session.withUser(User.UNRESTRICTED);
        try {
            run(staging, ofStaging);
            Table filled = cluster.schema().table(stagingName);
            Receipt receipt = inserts.fromQuery(
                    new InsertRequest(stagingName, List.of(), session.settings().with(FILL_SETTINGS), false)
                            .by(new Producer(session.user(), "")),
                    () -> queries.select(statement.select(), session));
            session.tracker().wrote(receipt.rows());
            ddl.apply(before -> {
                Schema after = changed(before, create, session);
                return after.version() == before.version()
                        ? dropped(before, stagingName, ofStaging)
                        : TableFromQuery.handOver(after, filled, name);
            });
        } catch (RuntimeException thrown) {
            ShardgateException failure = ShardgateException.of(thrown);
            throw afterDropping(
                    stagingName,
                    table -> true,
                    failure.withMessage(failure.message().replace(stagingName.table(), name.table())),
                    ofStaging);
        }
    }

    /**
     * Drains the gateways before the names change, so that the statement fails while rows are stuck. Rows that are
     * accepted under the old names meanwhile follow their tables. A second drain waits for those, so that a table which
     * has been swapped out is complete when the statement returns.
     */
    private void rename(Statement.Ddl statement, Session session) {
        Schema known = cluster.schema();
        Schema renamed = changed(known, statement, session);
        drain.drain(movedBetween(known, renamed));
        ddl.apply(schema -> changed(schema, statement, session));
        try {
            drain.drain(movedBetween(renamed, known));
        } catch (ShardgateException late) {
            // The statement must not fail now, because repeating an EXCHANGE would undo it.
            LOG.warn("The tables are renamed, and some rows will reach them later. {}", late.message());
        }
    }

    /** The names that stand for a table in one schema, and for another or none in the other. */
    private static List<TableName> movedBetween(Schema one, Schema other) {
        return one.all(Table.class).stream()
                .filter(table -> !table.equals(other.tables().get(table.name())))
                .map(Table::name)
                .toList();
    }

    /** The nodes fill the view by themselves once it is in the schema. The command waits for them, and gets their errors. */
    private void populate(Statement.CreateView create, Session session) {
        TableName name = create.view().inDatabase(session.database());
        Set<UUID> created = new HashSet<>();
        ddl.apply(schema -> {
            Schema after = changed(schema, create, session);
            if (after.version() > schema.version()) {
                created.add(after.table(name).id());
            }
            return after;
        });
        try {
            shardCommands.run(create, session);
        } catch (ShardgateException failure) {
            if (failure.isTransient()) {
                throw failure.withMessage("The view " + name + " exists, and lacks the older rows of some shards until"
                        + " those can add them. To wait for that, repeat the statement with IF NOT EXISTS. "
                        + failure.message());
            }
            // The view's query fails on the stored rows. Nobody is to mistake a part of its result for the whole.
            throw afterDropping(name, view -> created.contains(view.id()), failure, session);
        }
    }

    /** Drops what a failed statement has created, and returns the error to report. */
    private ShardgateException afterDropping(
            TableName name, Predicate<Table> isOwn, ShardgateException failure, Session session) {
        try {
            ddl.apply(schema -> schema.tables().containsKey(name) && isOwn.test(schema.table(name))
                    ? dropped(schema, name, session)
                    : schema);
            return failure;
        } catch (ShardgateException notDropped) {
            return failure.withMessage(failure.message() + ". Run DROP TABLE IF EXISTS " + SqlPrinter.print(name)
                    + ", which failed here: " + notDropped.message());
        }
    }

    private Schema dropped(Schema schema, TableName name, Session session) {
        return changed(schema, new Statement.DropTable(name, true, "", false, true), session);
    }

    private Schema changed(Schema before, Statement.Ddl statement, Session session) {
        return new SchemaGrants(session.user()).apply(before, schema -> validated(schema, statement, session));
    }

    /** Also checks what the schema cannot check alone: this process's configuration, and the cluster's shards. */
    private Schema validated(Schema before, Statement.Ddl statement, Session session) {
        Schema after = SchemaChange.apply(before, statement, session.database(), queries.describer());
        validator.checkChange(before, after);
        StatementValidator.checkDependencies(statement, session.settings(), before, after);
        cluster.topology().checkViewPlacement(after);
        StatementValidator.newDistributedTables(before, after)
                .forEach(table -> cluster.topology().checkReplication(table, after));
        return after;
    }
}
