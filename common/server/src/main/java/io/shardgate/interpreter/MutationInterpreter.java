package io.shardgate.interpreter;

import static java.util.stream.Collectors.joining;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.client.CommandSender;
import io.shardgate.client.InternalRoutes;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.column.BytesColumn;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.grants.SchemaGrants;
import io.shardgate.mutation.BoundMutation;
import io.shardgate.mutation.MutationProgram;
import io.shardgate.protocol.MutationCall;
import io.shardgate.protocol.MutationRequest;
import io.shardgate.query.mutation.MutationBinder;
import io.shardgate.query.mutation.MutationStatements;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.settings.MutationSettings;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Setting;
import io.shardgate.sql.ast.MutationCommand;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Runs the statements that delete or update stored rows, and {@code KILL MUTATION}. A mutation takes four steps: the
 * gateways deliver what they have queued, the statement is bound, every shard begins it, and all are waited for.
 */
public final class MutationInterpreter {
    /** A subquery that missed some rows would delete too few, or with NOT IN too many. */
    private static final Map<String, String> WHOLE_RESULT = Map.of(
            SelectSettings.LIMIT.name(), "0",
            SelectSettings.OFFSET.name(), "0",
            SelectSettings.ADDITIONAL_TABLE_FILTERS.name(), "{}",
            SelectSettings.SKIP_UNAVAILABLE_SHARDS.name(), "0",
            SelectSettings.FALLBACK_TO_STALE_REPLICAS.name(), "0");

    /** A table's history keeps this much of each command. */
    private static final int MAX_COMMAND_LENGTH = 2000;

    private final ClusterMembership cluster;
    private final QueryInterpreter queries;
    private final GatewayDrain gateways;
    private final CommandSender sender;
    private final Clock clock;

    public MutationInterpreter(
            ClusterMembership cluster,
            QueryInterpreter queries,
            GatewayDrain gateways,
            CommandSender sender,
            Clock clock) {
        this.cluster = cluster;
        this.queries = queries;
        this.gateways = gateways;
        this.sender = sender;
        this.clock = clock;
    }

    boolean isNeededFor(Statement.AlterTable alter, Session session) {
        return !withImpliedMutation(alter, session).mutations().isEmpty();
    }

    /** @param ddl runs those of the statement's alterations that change the table's definition */
    void run(Statement.AlterTable given, Session session, Consumer<Statement.Ddl> ddl) {
        Statement.AlterTable alter = withImpliedMutation(given, session);
        // A statement that is going to be refused is refused before any of it has run.
        MutationStatements.dryRun(
                alter,
                cluster.schema(),
                session.database(),
                session.user().name(),
                session.settings(),
                queries.describer(session),
                (before, step) -> new SchemaGrants(session.user())
                        .apply(
                                before,
                                schema -> SchemaChange.apply(schema, step, session.database(), queries.describer())));
        List<Statement.AlterTable> steps = MutationStatements.split(alter);
        for (int done = 0; done < steps.size(); done++) {
            try {
                if (steps.get(done).mutations().isEmpty()) {
                    ddl.accept(steps.get(done));
                } else {
                    mutate(steps.get(done), session);
                }
            } catch (ShardgateException failure) {
                throw done == 0 ? failure : failure.withMessage(failure.message() + afterSteps(steps.subList(0, done)));
            }
        }
    }

    private static String afterSteps(List<Statement.AlterTable> done) {
        return done.stream()
                .map(step -> step.mutations().isEmpty()
                        ? "the change of the definition"
                        : step.mutations().stream()
                                .map(MutationInterpreter::describe)
                                .collect(joining(", ")))
                .collect(joining(", then ", ". These earlier steps of the statement stay done: ", ""));
    }

    /** Has every shard read the table for a value that does not fit the change of type that is under way. */
    void checkTypes(UUID table) {
        Schema schema = cluster.schema();
        byte[] call = new MutationCall(MutationCall.Action.CHECK_TYPES, table, schema.version(), "").encode();
        CommandSender.answersOf(
                sender.callEach(
                        sender.ownersOf(
                                schema.localById(table), cluster.topology().replicas()),
                        group -> sender.sendToOne(InternalRoutes.MUTATIONS, call, group)),
                "");
    }

    /** Kills the matching mutations on every shard, and returns a row for each of their commands. */
    QueryInterpreter.Result kill(Statement.KillMutation kill, Session session) {
        String status = kill.test() ? "unknown_status" : "waiting";
        Select select =
                SqlParser.select("SELECT DISTINCT '" + status + "' AS kill_status, database, table, mutation_id,"
                        + " command FROM system.mutations WHERE " + SqlPrinter.unaliased(kill.where()));
        Block matching;
        try (BlockSource rows = queries.select(select, complete(session))) {
            matching = rows.readAll();
        }
        Set<List<String>> killed = new HashSet<>();
        for (int row = 0; row < matching.rows() && !kill.test(); row++) {
            List<String> key = textsIn(matching, row, "database", "table", "mutation_id");
            if (killed.add(key)) {
                Schema schema = cluster.schema();
                LocalTable table = schema.storageOf(new TableName(key.get(0), key.get(1)));
                sender.sendToAll(
                        InternalRoutes.MUTATIONS,
                        new MutationCall(MutationCall.Action.KILL, table.id(), schema.version(), key.get(2)).encode(),
                        sender.ownersOf(table, cluster.topology().replicas()));
            }
        }
        return new QueryInterpreter.Result(BlockSource.of(matching), kill.format(), session.settings());
    }

    private Statement.AlterTable withImpliedMutation(Statement.AlterTable alter, Session session) {
        return MutationStatements.withImpliedMutation(alter, cluster.schema(), session.database(), session.settings());
    }

    private void mutate(Statement.AlterTable alter, Session session) {
        List<MutationCommand> commands = alter.mutations();
        LocalTable drained = MutationStatements.targetOf(alter, cluster.schema(), session.database());
        drained.checkIsNotChangingTypes();
        List<TableName> read = storedTablesReadBy(commands, session);
        List<Replica> replicas = replicasFor(alter, read);
        if (commands.stream().anyMatch(MutationInterpreter::removesValues)) {
            if (!read.isEmpty()) {
                gateways.drain(read);
            }
            gateways.drainAndErase(List.of(drained.name()));
        }
        Schema schema = cluster.schema();
        LocalTable table = schema.localById(drained.id());
        if (!table.name().equals(drained.name())) {
            throw ErrorCode.UNKNOWN_TABLE.exception("Table " + drained.name()
                    + " has just been renamed, and nothing was changed. Run the statement again");
        }
        Instant now = clock.instant();
        if (commands.stream().anyMatch(MutationCommand.MaterializeTtl.class::isInstance)) {
            cluster.clockDoubt().ifPresent(reason -> {
                throw ErrorCode.UNFINISHED.exception(
                        "Table " + table.name() + " has its TTL, but that cannot be applied now: " + reason
                                + ". Its rows will expire once that has passed");
            });
        }
        BoundMutation bound = MutationBinder.bind(
                table,
                commands,
                session.database(),
                session.user().name(),
                now,
                select -> queries.select(select, complete(session)));
        if (bound.commands().isEmpty()) {
            return;
        }
        checkKeysAreWhole(bound, table, session);
        String id = idOf(session);
        byte[] request = new MutationRequest(
                        id, commands.stream().map(MutationInterpreter::describe).toList(), bound)
                .encode();
        if (request.length > MutationRequest.MAX_BYTES) {
            throw MutationBinder.tooLarge();
        }
        List<List<Replica>> owners = sender.ownersOf(table, replicas);
        send(new MutationCall(MutationCall.Action.BEGIN, table.id(), schema.version(), id, request), owners);
        Setting<Long> sync =
                MutationStatements.isDeleteFrom(alter) ? MutationSettings.DELETES_SYNC : MutationSettings.SYNC;
        if (session.settings().get(sync) > 0) {
            send(new MutationCall(MutationCall.Action.AWAIT, table.id(), schema.version(), id), owners);
        }
    }

    /** Once the weights have changed, no merge brings a key's rows together, and each would be judged alone. */
    private void checkKeysAreWhole(BoundMutation mutation, LocalTable table, Session session) {
        ShardRouting routing = cluster.topology().routing();
        if (routing != null
                && routing.mayHaveMovedKeys()
                && !session.settings().get(MutationSettings.ACROSS_EPOCHS)
                && new MutationProgram(mutation, table).needsWholeKeys()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("The shard weights have changed, so a key of " + table.name()
                    + " may have rows on several shards, and this statement could uncover an older one or change a part of a sum."
                    + " Delete by the sorting key, as in WHERE key IN (SELECT key FROM the Distributed table FINAL WHERE ...)."
                    + " To judge each stored row alone, set " + MutationSettings.ACROSS_EPOCHS.name() + " = 1");
        }
    }

    /** No failure counts as one that can pass, since a client that simply tried again could apply an UPDATE twice. */
    private void send(MutationCall call, List<List<Replica>> owners) {
        try {
            sender.sendToAll(InternalRoutes.MUTATIONS, call.encode(), owners);
        } catch (ShardgateException failure) {
            if (!failure.isTransient() && (call.action() == MutationCall.Action.AWAIT || owners.size() == 1)) {
                throw failure;
            }
            throw ErrorCode.UNFINISHED
                    .exception(
                            failure.message()
                                    + ". Where the mutation has begun, it goes on. To finish it without running"
                                    + " it twice anywhere, repeat the statement with SETTINGS "
                                    + MutationSettings.ID.name() + " = " + SqlPrinter.quoteString(call.id()),
                            failure)
                    .withKind(ErrorKind.CONFLICT);
        }
    }

    /** At a node, a subquery reads only that node's rows, so its result must not be applied to other nodes' rows. */
    private List<Replica> replicasFor(Statement.AlterTable alter, List<TableName> read) {
        List<Replica> all = cluster.topology().replicas();
        Replica self = cluster.self().orElse(null);
        if (self == null || read.isEmpty() || all.size() == 1) {
            return all;
        }
        if (!alter.cluster().isEmpty()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "At a node, the subquery would read only this node's rows of " + read.get(0)
                            + ". Send the statement to a gateway, or leave out ON CLUSTER to change only this shard");
        }
        return List.of(self);
    }

    /** Looks through ordinary views, which have no rows of their own. */
    private List<TableName> storedTablesReadBy(List<MutationCommand> commands, Session session) {
        Schema schema = cluster.schema();
        Deque<Select> selects = new ArrayDeque<>(MutationBinder.subqueriesIn(commands));
        Set<TableName> seen = new HashSet<>();
        List<TableName> stored = new ArrayList<>();
        while (!selects.isEmpty()) {
            for (Select.FromTable from : QueryRewriter.tablesIn(selects.pop())) {
                Table table = schema.tables().get(from.name().inDatabase(session.database()));
                if (table != null && seen.add(table.name())) {
                    if (table instanceof OrdinaryView view) {
                        selects.add(view.select());
                    } else {
                        stored.add(table.name());
                    }
                }
            }
        }
        return stored;
    }

    private static boolean removesValues(MutationCommand command) {
        return !(command instanceof MutationCommand.MaterializeColumn
                || command instanceof MutationCommand.MaterializeTtl);
    }

    private static String idOf(Session session) {
        String given = session.settings().get(MutationSettings.ID);
        return given.isEmpty()
                ? HexFormat.of().toHexDigits(TimeAndRandom.current().newId().getLeastSignificantBits())
                : given;
    }

    /** ClickHouse shows a command in parentheses. */
    private static String describe(MutationCommand command) {
        String text = SqlPrinter.print(command);
        return "(" + (text.length() > MAX_COMMAND_LENGTH ? text.substring(0, MAX_COMMAND_LENGTH) + "…" : text) + ")";
    }

    private static Session complete(Session session) {
        return new Session(
                session.database(),
                session.settings().with(WHOLE_RESULT),
                session.user(),
                session.parameters(),
                session.tracker());
    }

    private static List<String> textsIn(Block rows, int row, String... columns) {
        return Stream.of(columns)
                .map(column -> ((BytesColumn) rows.column(column)).getString(row))
                .toList();
    }
}
