package io.shardgate.schema;

import static java.util.stream.Collectors.toSet;

import io.shardgate.schema.column.ColumnHistory;
import io.shardgate.schema.column.ColumnIds;
import io.shardgate.schema.column.TypeCheck;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the schema knows about a table's past, beyond its CREATE statement. All versions are those of the schema.
 *
 * @param createdAt the version that created the table, or 0 if that was in format 1. TRUNCATE does not change it.
 * @param addedColumns the version that added each column which the table was not created with, by its current name
 * @param formerLimits earlier limits of the dedup windows. A shard that missed the version in which a window was smaller
 *     must still drop the IDs that left the window then.
 * @param addedConstraints the version that added each constraint which the table was not created with
 * @param upgradedAt for a restored table, the version with which format 2 began in the cluster that it came from, or else 0
 * @param firstName for a renamed table, the name that the tokens of its blocks are still made from, or else null
 */
public record TableHistory(
        long createdAt,
        ColumnIds columnIds,
        Map<String, Long> addedColumns,
        List<FormerLimits> formerLimits,
        Map<String, Long> addedConstraints,
        ColumnHistory columns,
        long upgradedAt,
        @Nullable TableName firstName) {
    /** The history of a table whose columns have only ever been added to. */
    public TableHistory(
            long createdAt,
            ColumnIds columnIds,
            Map<String, Long> addedColumns,
            List<FormerLimits> formerLimits,
            Map<String, Long> addedConstraints) {
        this(createdAt, columnIds, addedColumns, formerLimits, addedConstraints, ColumnHistory.NONE, 0, null);
    }

    /** The limits that a window had before the schema version {@code until} replaced them. */
    public record FormerLimits(DedupWindowKind window, DedupWindowLimits limits, long until) {}

    /** The history of a table that the next version of this schema creates. */
    public static TableHistory ofNewTable(Schema schema, List<ColumnDefinition> columns) {
        return new TableHistory(
                schema.isFormat2() ? schema.version() + 1 : 0,
                ColumnIds.assign(columns, Map.of()),
                Map.of(),
                List.of(),
                Map.of());
    }

    /** The names of the columns that were added after this schema version. */
    public Set<String> columnsAddedAfter(long version) {
        return addedColumns.entrySet().stream()
                .filter(added -> added.getValue() > version)
                .map(Map.Entry::getKey)
                .collect(toSet());
    }

    /** The strictest limits that a window has had from this schema version until now. */
    public DedupWindowLimits tightestSince(long version, DedupWindowKind window, DedupWindowLimits present) {
        return formerLimits.stream()
                .filter(former -> former.window() == window && former.until() > version)
                .map(FormerLimits::limits)
                .reduce(present, DedupWindowLimits::tighter);
    }

    /** Records that this version added those of the columns that have no ID yet, and gives them IDs. */
    public TableHistory withNewColumns(List<ColumnDefinition> columns, long version) {
        Map<String, Long> added = new TreeMap<>(addedColumns);
        columns.stream()
                .map(ColumnDefinition::name)
                .filter(name -> !columnIds.byName().containsKey(name))
                .forEach(name -> added.put(name, version));
        return new TableHistory(
                createdAt,
                columnIds.withNewColumns(columns),
                added,
                formerLimits,
                addedConstraints,
                this.columns,
                upgradedAt,
                firstName);
    }

    /** @param added as {@link #addedColumns}, for the names in {@code ids} */
    public TableHistory withColumns(ColumnIds ids, Map<String, Long> added, ColumnHistory changed) {
        return new TableHistory(createdAt, ids, added, formerLimits, addedConstraints, changed, upgradedAt, firstName);
    }

    /**
     * Returns the history of this table once a version has restored it. A table from format 1 keeps the rules of that
     * format, and no change of type is under way any more.
     *
     * @param upgradedAtInBackup the version with which format 2 began in the backup's cluster
     */
    public TableHistory restoredAt(long version, long upgradedAtInBackup) {
        return new TableHistory(
                createdAt == 0 ? 0 : version,
                columnIds,
                addedColumns,
                formerLimits,
                addedConstraints,
                columns.withCheck(null),
                upgradedAt == 0 ? upgradedAtInBackup : upgradedAt,
                firstName);
    }

    public boolean isRestored() {
        return upgradedAt > 0;
    }

    public TableHistory withFirstName(@Nullable TableName name) {
        return new TableHistory(
                createdAt, columnIds, addedColumns, formerLimits, addedConstraints, columns, upgradedAt, name);
    }

    public TableHistory withCheck(@Nullable TypeCheck check) {
        return withColumns(columnIds, addedColumns, columns.withCheck(check));
    }

    /** Records that this version added the constraints that the table did not have in exactly that form. */
    public TableHistory withConstraints(List<TableElement> before, List<TableElement> after, long version) {
        Map<String, Long> added = new TreeMap<>();
        for (TableElement element : after) {
            Long since = before.contains(element) ? addedConstraints.get(element.name()) : Long.valueOf(version);
            if (element.kind() == TableElement.Kind.CONSTRAINT && since != null) {
                added.put(element.name(), since);
            }
        }
        return new TableHistory(
                createdAt, columnIds, addedColumns, formerLimits, added, columns, upgradedAt, firstName);
    }

    /** Records replaced limits. Older records that were no stricter are removed, because they no longer matter. */
    public TableHistory withFormerLimits(FormerLimits latest) {
        List<FormerLimits> former = new ArrayList<>(formerLimits);
        former.removeIf(each -> each.window() == latest.window()
                && each.limits().tighter(latest.limits()).equals(latest.limits()));
        former.add(latest);
        return new TableHistory(
                createdAt, columnIds, addedColumns, former, addedConstraints, columns, upgradedAt, firstName);
    }
}
