package io.shardgate.interpreter;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.interpreter.grants.SchemaGrants;
import io.shardgate.query.QueryEngine;
import io.shardgate.query.SchemaQueryDescriber;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.context.Relation;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the statements that read: {@code SELECT}, {@code DESCRIBE}, {@code SHOW} and {@code EXISTS}. */
public final class QueryInterpreter {
    private final QueryEngine engine;
    private final Supplier<Schema> schemas;
    private final TableSource tables;
    private final SystemDatabase system;
    private final Clock clock;

    /** @param format the output format that the statement names, or an empty string */
    public record Result(BlockSource rows, String format, Settings settings) {}

    public QueryInterpreter(
            QueryEngine engine,
            Supplier<Schema> schemas,
            TableSource tables,
            List<SystemTableProvider> system,
            Clock clock) {
        this.engine = engine;
        this.schemas = schemas;
        this.tables = tables;
        this.clock = clock;
        this.system = new SystemDatabase(system);
    }

    public BlockSource select(Select select, Session session) {
        OpenTables openTables = new OpenTables(session);
        try {
            return openTables.releasedWith(engine.run(
                    sliced(select, session.settings()),
                    new QueryContext(
                            session.database(),
                            session.user().name(),
                            session.settings(),
                            clock.instant(),
                            openTables::open,
                            false,
                            session.cancellation())));
        } catch (RuntimeException failure) {
            openTables.release();
            throw failure;
        }
    }

    private static Select sliced(Select select, Settings settings) {
        long limit = settings.get(SelectSettings.LIMIT);
        return select.slice(
                settings.get(SelectSettings.OFFSET), limit == 0 ? OptionalLong.empty() : OptionalLong.of(limit));
    }

    /** Returns a describer for the queries of views, which are checked whoever they belong to. */
    SchemaQueryDescriber describer() {
        return new SchemaQueryDescriber(name -> system.find(name).map(SystemTable::fields));
    }

    /** Returns a describer for the session's own queries. It refuses the tables that running them would refuse. */
    SchemaQueryDescriber describer(Session session) {
        return new SchemaQueryDescriber(name -> {
            RequiredPermissions.checkRead(name, session, schemas);
            return system.find(name).map(SystemTable::fields);
        });
    }

    /** Returns the statement's result, or nothing if the statement is not one that reads. */
    public Optional<Result> run(Statement statement, Session session) {
        if (statement instanceof Statement.Query query) {
            Session own = session.withSettings(query.settings());
            BlockSource rows = new LimitedResult(select(query.select(), own), own.settings());
            return Optional.of(new Result(rows, query.format(), own.settings()));
        }
        if (statement instanceof Statement.Describe describe) {
            Block columns =
                    SchemaSystemTables.describe(columnsOf(describe.table().inDatabase(session.database())));
            return Optional.of(new Result(
                    BlockSource.of(columns),
                    describe.format(),
                    session.withSettings(describe.settings()).settings()));
        }
        return ShowStatements.asQuery(statement, session.database(), schemas, system)
                .flatMap(query -> run(query, session));
    }

    private List<ColumnDefinition> columnsOf(TableName name) {
        return system.find(name)
                .map(SystemTable::columns)
                .orElseGet(() -> schemas.get().table(name).definition().columns());
    }

    /** The tables that one query has opened. Each is opened once, so that every mention sees the same rows. */
    private final class OpenTables {
        private final Session session;
        private final Map<TableName, Relation> opened = new HashMap<>();
        private final Deque<Runnable> releases = new ArrayDeque<>();

        OpenTables(Session session) {
            this.session = session;
        }

        synchronized Relation open(TableName table) {
            Optional<Relation> unguarded = system.openToAll(table, session);
            if (unguarded.isPresent()) {
                return unguarded.get();
            }
            RequiredPermissions.checkRead(table, session, schemas);
            return opened.computeIfAbsent(
                    table,
                    name -> system.find(name, session.settings())
                            .<Relation>map(
                                    found -> new Relation.InMemory(found.rows().apply(session.user())))
                            .orElseGet(() -> {
                                Schema schema = schemas.get();
                                Table found = schema.table(name);
                                new SchemaGrants(session.user()).checkReadOnShards(found, schema);
                                return Relation.of(found, () -> tables.open(found, schema, session, releases::push));
                            }));
        }

        synchronized void release() {
            while (!releases.isEmpty()) {
                releases.pop().run();
            }
        }

        /** Wraps a result so that closing it also releases these tables. */
        BlockSource releasedWith(BlockSource result) {
            return new BlockSource() {
                @Override
                public List<Field> fields() {
                    return result.fields();
                }

                @Override
                public @Nullable Block next() {
                    return result.next();
                }

                @Override
                public void close() {
                    try {
                        result.close();
                    } finally {
                        release();
                    }
                }
            };
        }
    }
}
