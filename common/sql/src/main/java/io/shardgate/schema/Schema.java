package io.shardgate.schema;

import io.shardgate.binary.FormatVersion;
import io.shardgate.error.ErrorCode;
import io.shardgate.schema.history.InactiveTable;
import io.shardgate.schema.history.SchemaHistory;
import io.shardgate.sql.ast.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All databases and tables of a cluster at one version. A schema is immutable: DDL makes the next version.
 *
 * <p>The schema also says which stored format the cluster writes. Every batch and every log entry names the schema
 * version that it was made under, so a process learns of an upgrade before it meets the new format.
 *
 * @param upgradedAt the version with which format 2 began, or 0 while some process may know only format 1
 * @param shardTables the local tables of ClickHouse servers. Inserts reach each only through a {@link DistributedTable},
 *     which has the same name if the producer names the local table itself.
 */
public record Schema(
        long version,
        long upgradedAt,
        SortedSet<String> databases,
        Map<TableName, Table> tables,
        Map<TableName, LocalTable> shardTables,
        SchemaHistory history) {
    public static final String DEFAULT_DATABASE = "default";
    public static final String SYSTEM_DATABASE = "system";
    public static final Schema INITIAL =
            new Schema(0, 0, new TreeSet<>(Set.of(DEFAULT_DATABASE)), Map.of(), Map.of(), SchemaHistory.NONE);

    public boolean isFormat2() {
        return upgradedAt > 0;
    }

    /** The stored format that the cluster writes. */
    public int format() {
        return isFormat2() ? FormatVersion.LATEST : 1;
    }

    /** Returns the next version of the schema, with which format 2 begins. */
    public Schema upgraded() {
        return new Schema(version + 1, version + 1, databases, tables, shardTables, history);
    }

    public Schema nextVersion() {
        return new Schema(version + 1, upgradedAt, databases, tables, shardTables, history);
    }

    public Schema withTables(Map<TableName, Table> changed) {
        return new Schema(version, upgradedAt, databases, changed, shardTables, history);
    }

    public Schema withHistory(SchemaHistory changed) {
        return new Schema(version, upgradedAt, databases, tables, shardTables, changed);
    }

    /** The IDs of the tables whose parts the nodes must keep, which includes the detached, lately dropped and half restored ones. */
    public Set<UUID> keptIds() {
        return Stream.of(
                        tables.values().stream().map(Table::id),
                        history.inactive().map(InactiveTable::id),
                        history.restoring())
                .flatMap(ids -> ids)
                .collect(Collectors.toSet());
    }

    public boolean isBeingRestored(UUID table) {
        return history.restoring().anyMatch(table::equals);
    }

    /**
     * The columns that ADD COLUMN has given a table since format 2 began. Block IDs ignore them where a producer omits
     * them, so that a retry is recognised across the ALTER. Columns that were added in format 1 are not listed, because
     * the IDs that were stored then include them.
     */
    public Set<String> addedColumnsOf(Table table) {
        TableHistory history = table.definition().history();
        return isFormat2() && !history.addedColumns().isEmpty()
                ? history.columnsAddedAfter(upgradedAtFor(table))
                : Set.of();
    }

    /** The version with which format 2 began for a table, which may have been in the cluster that it was restored from. */
    public long upgradedAtFor(Table table) {
        long own = table.definition().history().upgradedAt();
        return own == 0 ? upgradedAt : own;
    }

    public Table table(TableName name) {
        Table table = tables.get(name);
        if (table == null) {
            checkDatabase(name.database());
            boolean isDetached =
                    history.detached().stream().anyMatch(each -> each.name().equals(name));
            throw ErrorCode.UNKNOWN_TABLE.exception(
                    "Table " + name + (isDetached ? " is detached" : " does not exist"));
        }
        return table;
    }

    /**
     * The local table that stores the named table's rows. That is the table itself, a Distributed table's local table,
     * or that of a materialized view's target.
     */
    public LocalTable storageOf(TableName name) {
        Table table = table(name);
        if (table instanceof OrdinaryView view) {
            throw view.holdsNoRows();
        }
        if (table instanceof ViewWithTarget view) {
            return findLocal(localNameOf(view.target()))
                    .orElseThrow(() -> ErrorCode.UNKNOWN_TABLE.exception("The view " + name + " writes to "
                            + localNameOf(view.target()) + ", and there is no such table"));
        }
        if (!(table instanceof DistributedTable distributed)) {
            return (LocalTable) table;
        }
        if (tables.get(distributed.localTable()) instanceof OrdinaryView view) {
            throw view.holdsNoRows();
        }
        return findLocal(distributed.localTable())
                .orElseThrow(() -> ErrorCode.UNKNOWN_TABLE.exception("Table " + name + " is Distributed over "
                        + distributed.localTable() + ", and there is no such local table"));
    }

    /** The name of a Distributed table's local table. Any other name stands for itself. */
    public TableName localNameOf(TableName name) {
        return tables.get(name) instanceof DistributedTable distributed ? distributed.localTable() : name;
    }

    /** The table that an insert names. Throws if that is a view or a stand-in which takes no inserts. */
    public Table insertableTable(TableName name) {
        Table table = table(name);
        if (table instanceof OrdinaryView view) {
            throw view.holdsNoRows();
        }
        if (table instanceof ViewWithTarget view && tables.get(view.target()) instanceof DistributedTable) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "The view " + name + " has no sharding key. Insert into " + view.target() + " instead");
        }
        if (table instanceof DistributedTable distributed) {
            distributed.refusals().check();
        }
        return table;
    }

    public Optional<LocalTable> findLocal(TableName name) {
        return tables.get(name) instanceof LocalTable local
                ? Optional.of(local)
                : Optional.ofNullable(shardTables.get(name));
    }

    public Optional<LocalTable> findLocal(UUID id) {
        return Stream.concat(tables.values().stream(), shardTables.values().stream())
                .filter(table -> table.id().equals(id))
                .map(LocalTable.class::cast)
                .findAny();
    }

    public LocalTable localById(UUID id) {
        return findLocal(id)
                .orElseThrow(() -> ErrorCode.UNKNOWN_TABLE.exception("The table has just been dropped or truncated"));
    }

    /**
     * Whether inserts into the table commit in the shard's log. A Null table is replicated if its views' targets are.
     */
    public boolean isReplicated(LocalTable table) {
        return table.storesRows()
                ? table.engine().replicated()
                : new ViewGraph(this)
                        .storingTablesOf(table.name()).stream()
                                .allMatch(target -> target.engine().replicated());
    }

    /** The tables of one class, sorted by database and name. */
    public <T extends Table> List<T> all(Class<T> kind) {
        return all(kind, table -> true);
    }

    /** As {@link #all(Class)}, but it sorts only the tables that are wanted. */
    public <T extends Table> List<T> all(Class<T> kind, Predicate<T> isWanted) {
        return tables.values().stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .filter(isWanted)
                .sorted(Comparator.comparing((T table) -> table.name().database())
                        .thenComparing(table -> table.name().table()))
                .toList();
    }

    /** The materialized views, sorted by database and name. */
    public List<MaterializedView> materializedViews() {
        return all(Table.class, table -> table.definition().view() != null).stream()
                .flatMap(table -> Stream.ofNullable(table.definition().view()))
                .toList();
    }

    /** Whether this schema has the very object. A table stays the same object until it is changed. */
    @SuppressWarnings("ReferenceEquality")
    public boolean has(Table table) {
        return tables.get(table.name()) == table;
    }

    /** Whether this schema is the earlier one, except perhaps for new databases and tables. */
    public boolean onlyAddsTo(Schema earlier) {
        return upgradedAt == earlier.upgradedAt
                && history.equals(earlier.history)
                && databases.containsAll(earlier.databases)
                && shardTables.equals(earlier.shardTables)
                && earlier.tables.values().stream().allMatch(this::has);
    }

    public void checkDatabase(String database) {
        if (!databases.contains(database) && !database.equals(SYSTEM_DATABASE)) {
            throw ErrorCode.UNKNOWN_DATABASE.exception("Database " + database + " does not exist");
        }
    }
}
