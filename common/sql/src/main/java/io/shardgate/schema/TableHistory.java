package io.shardgate.schema;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a table's CREATE statement does not tell of its past. All versions are the schema's.
 *
 * @param createdAt the version that created it, which TRUNCATE keeps; 0 if that was in format 1
 * @param addedColumns the version that added each column which the table did not have from the start
 * @param formerLimits so that a shard which missed a window's shrinking still forgets what left it then
 */
public record TableHistory(long createdAt, Map<String, Long> addedColumns, List<FormerLimits> formerLimits) {
    /** @param until the version that replaced them */
    public record FormerLimits(DedupWindowKind window, DedupWindowLimits limits, long until) {}

    /** That of a table which the next version of this schema creates. */
    static TableHistory beginningAfter(Schema schema) {
        return new TableHistory(schema.isUpgraded() ? schema.version() + 1 : 0, Map.of(), List.of());
    }

    /** The columns that rows stored under this version do not have. */
    public Set<String> columnsAddedAfter(long version) {
        return addedColumns.entrySet().stream()
                .filter(added -> added.getValue() > version)
                .map(Map.Entry::getKey)
                .collect(toSet());
    }

    /** The present limits of a window, narrowed by all that it has had since a version. */
    public DedupWindowLimits tightestSince(long version, DedupWindowKind window, DedupWindowLimits present) {
        return formerLimits.stream()
                .filter(former -> former.window() == window && former.until() > version)
                .map(FormerLimits::limits)
                .reduce(present, DedupWindowLimits::tighter);
    }

    TableHistory withColumn(String name, long version) {
        Map<String, Long> added = new TreeMap<>(addedColumns);
        added.put(name, version);
        return new TableHistory(createdAt, added, formerLimits);
    }

    /** Earlier limits that were no tighter are left out, since they can no longer make a difference. */
    TableHistory withFormer(FormerLimits latest) {
        List<FormerLimits> former = new ArrayList<>(formerLimits);
        former.removeIf(each -> each.window() == latest.window()
                && each.limits().tighter(latest.limits()).equals(latest.limits()));
        former.add(latest);
        return new TableHistory(createdAt, addedColumns, former);
    }
}
