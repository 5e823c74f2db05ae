package io.shardgate.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.shardgate.binary.FormatVersion;
import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.schema.column.ColumnHistory;
import io.shardgate.schema.column.ColumnIds;
import io.shardgate.schema.history.InactiveTable;
import io.shardgate.schema.history.NameHandover;
import io.shardgate.schema.history.NameHistory;
import io.shardgate.schema.history.PendingRestore;
import io.shardgate.schema.history.SchemaHistory;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the schema for ZooKeeper and for each process's local copy, as gzipped JSON. Each table is stored as its
 * CREATE statement and its {@link TableHistory}.
 */
public final class SchemaCodec {
    private static final VersionedJsonCodec<StoredTable> TABLE_FORMAT =
            new VersionedJsonCodec<>("A table", 1, StoredTable.class);

    /** The tables must come last, because {@link EncodedSchema} puts its pages at the end of the document. */
    record StoredSchema(
            long version,
            long upgradedAt,
            List<String> databases,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            StoredHistory history,

            List<StoredTable> tables) {
        Schema restore(Map<TableName, Table> compiled) {
            return new Schema(
                    version,
                    upgradedAt,
                    new TreeSet<>(databases),
                    compiled,
                    Map.of(),
                    history == null ? SchemaHistory.NONE : history.restore());
        }
    }

    /** A {@link SchemaHistory}, with lists in place of its map. A schema that has none leaves it out. */
    record StoredHistory(
            List<StoredNames> names,
            List<InactiveTable> detached,
            List<InactiveTable> dropped,
            List<NameHandover> handovers,
            List<PendingRestore> restores) {
        static StoredHistory of(SchemaHistory history) {
            List<StoredNames> names = history.names().entrySet().stream()
                    .map(each -> new StoredNames(each.getKey(), each.getValue()))
                    .sorted(Comparator.comparing(each -> each.table().toString()))
                    .toList();
            return new StoredHistory(
                    names, history.detached(), history.dropped(), history.handovers(), history.restores());
        }

        SchemaHistory restore() {
            return new SchemaHistory(
                    names.stream().collect(Collectors.toMap(StoredNames::table, StoredNames::names)),
                    detached,
                    dropped,
                    handovers,
                    restores);
        }
    }

    record StoredNames(TableName table, NameHistory names) {}

    /**
     * A release that knows only format 1 writes just the first three fields, and drops the others when it runs DDL.
     *
     * @param columnIds the ID of each column, in the order of the CREATE statement
     * @param originalNames by ID, the original name of each column that the statement does not have under that name
     * @param populates whether it is a view that was created with POPULATE, which its statement no longer says
     */
    record StoredTable(
            UUID id,
            String sql,
            Map<String, Long> addedColumns,
            long createdAt,
            @Nullable List<TableHistory.FormerLimits> formerLimits,
            @Nullable List<Integer> columnIds,
            @Nullable Map<Integer, String> originalNames,
            @Nullable Map<String, Long> addedConstraints,
            boolean populates,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            ColumnHistory columnHistory,

            @JsonInclude(JsonInclude.Include.NON_DEFAULT) long upgradedAt,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            TableName firstName) {
        TableHistory history(List<ColumnDefinition> columns) {
            ColumnIds ids = columnIds == null
                    ? ColumnIds.assign(columns, addedColumns)
                    : ColumnIds.restore(columns, columnIds, requireNonNullElse(originalNames, Map.of()));
            return new TableHistory(
                    createdAt,
                    ids,
                    addedColumns,
                    requireNonNullElse(formerLimits, List.of()),
                    requireNonNullElse(addedConstraints, Map.of()),
                    requireNonNullElse(columnHistory, ColumnHistory.NONE),
                    upgradedAt,
                    firstName);
        }
    }

    private SchemaCodec() {}

    /** Encodes a schema from scratch. {@link EncodedSchema} does it for less, given an earlier version. */
    public static byte[] encode(Schema schema) {
        return GzipMember.compress(write(
                schema, schema.all(Table.class).stream().map(SchemaCodec::store).toList()));
    }

    /** Decodes a schema. Tables that are unchanged since the {@code known} version are not compiled again. */
    public static Schema decode(byte[] bytes, Schema known) {
        return EncodedSchema.of(known).decode(bytes).schema();
    }

    /** Encodes one table with its ID and history, as JSON. */
    public static String encodeTable(Table table) {
        return new String(TABLE_FORMAT.write(store(table)), StandardCharsets.UTF_8);
    }

    public static Table decodeTable(String encoded) {
        return restore(TABLE_FORMAT.read(encoded.getBytes(StandardCharsets.UTF_8)));
    }

    /** The JSON of a schema, with these tables in place of its own. */
    static byte[] write(Schema schema, List<StoredTable> tables) {
        return format(schema.format())
                .write(new StoredSchema(
                        schema.version(),
                        schema.upgradedAt(),
                        List.copyOf(schema.databases()),
                        schema.history().equals(SchemaHistory.NONE) ? null : StoredHistory.of(schema.history()),
                        tables));
    }

    static StoredSchema read(byte[] json) {
        return format(FormatVersion.LATEST).read(json);
    }

    static byte[] writeElements(List<StoredTable> tables) {
        return TABLE_FORMAT.writeElements(tables);
    }

    static List<StoredTable> readElements(byte[] json) {
        return TABLE_FORMAT.readElements(json);
    }

    private static VersionedJsonCodec<StoredSchema> format(int version) {
        return new VersionedJsonCodec<>("The schema", version, StoredSchema.class);
    }

    /** Compiles a {@code create_table_query} from {@code system.tables}. The table lacks its real ID and history. */
    public static Table parse(String createStatement) {
        return restore(new StoredTable(
                new UUID(0, 0), createStatement, Map.of(), 0, null, null, null, null, false, null, 0, null));
    }

    static StoredTable store(Table table) {
        TableDefinition definition = table.definition();
        TableHistory history = definition.history();
        return new StoredTable(
                definition.id(),
                definition.createStatement(),
                history.addedColumns(),
                history.createdAt(),
                history.formerLimits(),
                definition.columns().stream()
                        .map(column -> history.columnIds().byName().get(column.name()))
                        .toList(),
                history.columnIds().retiredNames(),
                history.addedConstraints(),
                definition.view() != null && definition.view().populates(),
                history.columns().equals(ColumnHistory.NONE) ? null : history.columns(),
                history.upgradedAt(),
                history.firstName());
    }

    static Table restore(StoredTable stored) {
        Statement statement = SqlParser.statement(stored.sql());
        if (statement instanceof Statement.CreateView view) {
            return Table.of(new TableDefinition(
                    stored.id(),
                    view.view(),
                    view.columns(),
                    view.elements(),
                    requireNonNullElse(view.storage(), ViewWithTarget.STORAGE),
                    view.comment(),
                    stored.history(view.columns()),
                    MaterializedView.of(
                            view.view(),
                            view.target(),
                            view.select(),
                            stored.populates(),
                            view.view().database())));
        }
        if (statement instanceof Statement.CreateOrdinaryView view) {
            return Table.of(new TableDefinition(
                    stored.id(),
                    view.view(),
                    view.columns(),
                    List.of(),
                    OrdinaryView.storageFor(view.select()),
                    view.comment(),
                    stored.history(view.columns()),
                    null));
        }
        Statement.CreateTable create = (Statement.CreateTable) statement;
        return Table.of(new TableDefinition(
                stored.id(),
                create.table(),
                create.columns(),
                create.elements(),
                requireNonNull(create.storage()),
                create.comment(),
                stored.history(create.columns()),
                null));
    }
}
