package io.shardgate.node.ingest;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.shardgate.auth.ViewFailures;
import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.view.MaterializedViewExecutor;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import io.shardgate.schema.column.RenamedColumns;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns pieces into {@link TableWrite}s and runs their materialized views, under one version of the schema. */
final class TableWritePreparer {
    private static final Logger LOG = LoggerFactory.getLogger(TableWritePreparer.class);

    /** Stored rows may span far more partitions than one insert should. */
    private static final Settings POPULATION_SETTINGS =
            StatementSettings.DEFAULTS.with(Map.of(InsertSettings.MAX_PARTITIONS.name(), "0"));

    private final Schema schema;
    private final ViewRoutes routes;
    private final NameHandovers handovers;
    private final MaterializedViewExecutor queries;

    TableWritePreparer(Schema schema, MaterializedViewExecutor queries) {
        this.schema = schema;
        this.queries = queries;
        routes = new ViewRoutes(schema);
        handovers = new NameHandovers(schema);
    }

    Schema schema() {
        return schema;
    }

    /** Prepares the write to the piece's own table. Its views have not been run. */
    TableWrite prepare(Piece piece) {
        LocalTable table = piece.tableIn(schema).orElseThrow(() -> missingTable(piece));
        return TableWrite.of(schema, table, piece, StatementSettings.DEFAULTS.with(piece.settings()));
    }

    /** Returns what the piece would be in the tables that another try of its insert may have reached. */
    List<TableWrite> otherTriesOf(Piece piece, TableWrite write) {
        return handovers.otherTriesOf(piece, write);
    }

    /** Whether the rows that were accepted for the table under this version commit in the shard's log. */
    boolean isReplicated(LocalTable table, long acceptedAt) {
        return routes.at(acceptedAt).isReplicated(table);
    }

    ViewGraph views() {
        return routes.at(schema.version()).graph();
    }

    List<MaterializedView> viewsOn(TableWrite write) {
        return routeOf(write).graph().viewsOn(write.table().name());
    }

    boolean hasViews(TableWrite write) {
        return !viewsOn(write).isEmpty();
    }

    /**
     * Runs the views on the writes, and then the views on their targets. Writes share a query where the view allows.
     */
    void runViews(List<TableWrite> writes) {
        writes.stream()
                .filter(write -> hasViews(write) && write.piece().rows().rows() > 0)
                .collect(groupingBy(
                        write -> List.of(write.table().name(), routeOf(write).version())))
                .values()
                .forEach(sources -> viewsOn(sources.get(0)).forEach(view -> runViews(view, sources)));
    }

    /**
     * Turns an exception into a piece's outcome. A bug refuses the piece like any other permanent failure, because a
     * deferred piece would hold up the queue behind it for ever.
     */
    static PieceOutcome.Failure failureOf(RuntimeException thrown) {
        ShardgateException failure = ShardgateException.of(thrown);
        if (failure.code() != ErrorCode.LOGICAL_ERROR) {
            return PieceOutcome.stoppedBy(failure);
        }
        LOG.error("A piece failed unexpectedly", failure);
        return new PieceOutcome.Refused(failure);
    }

    private ViewRoutes.Route routeOf(TableWrite write) {
        return routes.at(write.piece().schemaVersion());
    }

    private ShardgateException missingTable(Piece piece) {
        if (schema.findLocal(piece.table()).isPresent()) {
            return ErrorCode.UNKNOWN_TABLE.exception(
                    "The rows were accepted for a table " + piece.table()
                            + " that has been dropped since. The present one gets them only if they are replayed or sent again");
        }
        boolean isDetached = schema.history().detached().stream()
                .anyMatch(table -> table.name().equals(piece.table()));
        return ErrorCode.UNKNOWN_TABLE.exception(
                isDetached
                        ? "Table " + piece.table() + " is detached. Queued rows follow after ATTACH TABLE"
                        : "There is no local table " + piece.table());
    }

    private void runViews(MaterializedView view, List<TableWrite> sources) {
        Schema bound = routeOf(sources.get(0)).schema();
        List<Piece> pieces = sources.stream().map(TableWrite::piece).toList();
        Optional<List<Block>> together = queries.runTogether(view, pieces, bound);
        long bytesLeft = MaterializedViewExecutor.resultLimit(pieces);
        List<TableWrite> targets = new ArrayList<>();
        for (int i = 0; i < sources.size(); i++) {
            TableWrite source = sources.get(i);
            try {
                if (bytesLeft < 0) {
                    // The results are all held until they commit. The earlier pieces will be gone when this one is
                    // back.
                    throw ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception(
                            "Its results for other rows fill the memory. Try again");
                }
                LocalTable table = bound.storageOf(view.name());
                Block result = together.isPresent() ? together.get().get(i) : queries.run(view, source.piece(), bound);
                bytesLeft -= together.isPresent() ? 0 : result.byteSize();
                TableWrite target = checkedWrite(table, pieceFor(table, view, source, result), source.settings());
                source.viewResults().add(new TableWrite.Succeeded(target));
                targets.add(target);
            } catch (RuntimeException thrown) {
                source.viewResults()
                        .add(new TableWrite.Failed(ViewFailures.ofView(view.name(), ShardgateException.of(thrown))));
            }
        }
        runViews(targets);
    }

    /** Prepares the write of one block of a view's population, and runs the views on that view. */
    TableWrite preparePopulation(MaterializedView view, Block result, int blockNumber, Instant now) {
        LocalTable table = schema.storageOf(view.name());
        UUID id = TimeAndRandom.current().newId();
        Piece piece = new Piece(
                id,
                blockNumber,
                table.name(),
                schema.version(),
                now,
                new BlockIdentity(BlockIdentity.Kind.NONE, Hash128.of(id.toString()), 0, Set.of()),
                PiecePlacement.FIXED,
                Map.of(),
                columnsFor(table, result),
                Piece.NO_OFFSETS);
        TableWrite write = checkedWrite(table, piece, POPULATION_SETTINGS);
        runViews(List.of(write));
        return write;
    }

    /** Rows from a view have not been through the checks that a gateway makes before it acknowledges an insert. */
    private TableWrite checkedWrite(LocalTable table, Piece piece, Settings settings) {
        TableWrite write = TableWrite.of(schema, table, piece, settings);
        table.columns().nestedArrays().check(write.piece().rows());
        table.constraints()
                .check(
                        write.piece().rows(),
                        write.piece().schemaVersion(),
                        write.piece().time(),
                        0);
        return write;
    }

    /**
     * Makes the piece for a view's target. Its token is derived from the view's name, as in ClickHouse, so that a retry
     * is still recognised after the view has been dropped and created again.
     */
    private Piece pieceFor(LocalTable table, MaterializedView view, TableWrite source, Block result) {
        Piece from = source.piece();
        Block rows = columnsFor(table, result);
        boolean isChecked = from.identity().kind() != BlockIdentity.Kind.NONE
                && source.settings().get(InsertSettings.DEDUPLICATE_IN_VIEWS);
        Set<String> clockColumns =
                view.usesClock() || !from.identity().clockColumns().isEmpty()
                        ? rows.fields().stream().map(Field::name).collect(toSet())
                        : Set.of();
        TableName name = schema.table(view.name()).definition().nameInTokens();
        UnaryOperator<Hash128> ofView = token -> token.combine(name.database()).combine(name.table());
        Hash128 format1Token = from.identity().format1Token();
        boolean isToken = from.identity().kind() == BlockIdentity.Kind.GIVEN;
        BlockIdentity identity = new BlockIdentity(
                isChecked ? (isToken ? BlockIdentity.Kind.GIVEN : BlockIdentity.Kind.DERIVED) : BlockIdentity.Kind.NONE,
                ofView.apply(source.token()),
                isToken ? 0 : from.identity().digest(),
                List.of(),
                clockColumns,
                format1Token == null ? null : ofView.apply(format1Token),
                null);
        return new Piece(
                from.insertId(),
                from.blockNumber(),
                table.name(),
                from.schemaVersion(),
                from.time(),
                identity,
                PiecePlacement.FIXED,
                from.settings(),
                rows,
                Piece.NO_OFFSETS);
    }

    /** Columns are matched by name, and one that the target lacks is left out, as in ClickHouse. */
    static Block columnsFor(LocalTable table, Block result) {
        List<Optional<Field>> targets = RenamedColumns.targetsOf(result.fields(), table.columns());
        List<Field> fields = new ArrayList<>(targets.size());
        List<Column> columns = new ArrayList<>(targets.size());
        for (int i = 0; i < targets.size(); i++) {
            if (targets.get(i).isPresent()) {
                fields.add(targets.get(i).get().withType(result.fields().get(i).type()));
                columns.add(result.column(i));
            }
        }
        return new Block(Field.intern(fields), columns, result.rows());
    }
}
