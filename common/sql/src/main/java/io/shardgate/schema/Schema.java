package io.shardgate.schema;

import io.shardgate.binary.FormatVersion;
import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;

/**
 * All of a cluster's databases and tables at one version. Immutable.
 *
 * <p>The schema also says which formats the cluster writes. Every batch and every entry of a log names the schema that it
 * was made under, so whoever meets a new format has heard of the upgrade.
 *
 * @param upgradedAt the version with which format 2 began, or 0 while some process may know only format 1
 */
public record Schema(long version, long upgradedAt, SortedSet<String> databases, Map<TableName, Table> tables) {
    public static final String DEFAULT_DATABASE = "default";
    public static final String SYSTEM_DATABASE = "system";
    public static final Schema INITIAL = new Schema(0, 0, new TreeSet<>(Set.of(DEFAULT_DATABASE)), Map.of());

    public boolean isUpgraded() {
        return upgradedAt > 0;
    }

    /** The version of the formats that the cluster writes. */
    public int format() {
        return isUpgraded() ? FormatVersion.LATEST : 1;
    }

    /** The next version, with which format 2 begins. */
    public Schema upgraded() {
        return new Schema(version + 1, version + 1, databases, tables);
    }

    /**
     * The added columns that play no part in block IDs where a producer omits them, so that a retry is known across
     * ADD COLUMN. Those that were added in format 1 do play a part, as they do in the IDs that were stored then.
     */
    public Set<String> addedColumnsOf(Table table) {
        TableHistory history = table.definition().history();
        return isUpgraded() && !history.addedColumns().isEmpty() ? history.columnsAddedAfter(upgradedAt) : Set.of();
    }

    public Table table(TableName name) {
        Table table = tables.get(name);
        if (table == null) {
            checkDatabase(name.database());
            throw ErrorCode.UNKNOWN_TABLE.exception("Table " + name + " does not exist");
        }
        return table;
    }

    /** The table that holds the named one's rows: itself, the one below it if it is Distributed, or a view's target. */
    public LocalTable storageOf(TableName name) {
        Table table = table(name);
        if (table instanceof ViewWithTarget view) {
            return findLocal(view.target())
                    .orElseThrow(() -> ErrorCode.UNKNOWN_TABLE.exception(
                            "The view " + name + " writes to " + view.target() + ", and there is no such table"));
        }
        if (!(table instanceof DistributedTable distributed)) {
            return (LocalTable) table;
        }
        return findLocal(distributed.localTable())
                .orElseThrow(() -> ErrorCode.UNKNOWN_TABLE.exception("Table " + name + " is Distributed over "
                        + distributed.localTable() + ", and there is no such local table"));
    }

    public Optional<LocalTable> findLocal(TableName name) {
        return tables.get(name) instanceof LocalTable local ? Optional.of(local) : Optional.empty();
    }

    public Optional<LocalTable> findLocal(UUID id) {
        return tables.values().stream()
                .filter(table -> table.id().equals(id))
                .map(LocalTable.class::cast)
                .findAny();
    }

    public LocalTable localById(UUID id) {
        return findLocal(id)
                .orElseThrow(() -> ErrorCode.UNKNOWN_TABLE.exception("The table has just been dropped or truncated"));
    }

    /** Whether the table's inserts commit in the shard's log. A Null table counts as what its views' targets are. */
    public boolean isReplicated(LocalTable table) {
        return table.storesRows()
                ? table.engine().replicated()
                : new ViewGraph(this)
                        .storingTablesOf(table.name()).stream()
                                .allMatch(target -> target.engine().replicated());
    }

    /** The tables of one kind, by name. */
    public <T extends Table> List<T> all(Class<T> kind) {
        return tables.values().stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .sorted(Comparator.comparing((T table) -> table.name().database())
                        .thenComparing(table -> table.name().table()))
                .toList();
    }

    public void checkDatabase(String database) {
        if (!databases.contains(database) && !database.equals(SYSTEM_DATABASE)) {
            throw ErrorCode.UNKNOWN_DATABASE.exception("Database " + database + " does not exist");
        }
    }
}
