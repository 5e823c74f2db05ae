package io.shardgate.query.scan;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import io.shardgate.block.Block;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.duckdb.DuckDbTypes;
import io.shardgate.query.plan.NumbersStep;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.PrunableStep;
import io.shardgate.query.plan.UnionStep;
import io.shardgate.query.plan.ValuesStep;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Plans the reading of some columns from a table's parts. DuckDB reads the parts that hold those columns as they are now,
 * and Java reads the others.
 *
 * @param virtual those of the fields that no part stores, by their names
 */
public record PartScan(List<Field> fields, Map<String, PartVirtualColumn> virtual, int shard) {
    /** Each group is a statement of its own, or a branch of a union whose cost grows with the square of their number. */
    private static final int MAX_GROUPS = 32;

    /** The parts of a group have the same stored columns, and the same values in the virtual ones. */
    private record Group(PartLayout layout, List<String> virtualValues) {}

    /** Plans a scan of the parts that the query's conditions do not rule out. */
    public static PlanStep of(Relation.Parts parts, List<Field> fields) {
        PartScan scan = over(parts, fields);
        return new PrunableStep(fields, conditions -> {
            List<PartFile> files = parts.files().select(conditions);
            // A gateway that collapses the rows of several shards needs those of each epoch in their order.
            return scan.virtual.containsValue(PartVirtualColumn.WEIGHTS_EPOCH)
                    ? scan.inOrder(files.stream()
                            .sorted(Comparator.comparingInt(PartFile::epoch))
                            .toList())
                    : scan.inAnyOrder(files);
        });
    }

    static PartScan over(Relation.Parts parts, List<Field> fields) {
        return new PartScan(
                fields,
                PartVirtualColumn.beside(parts.columns()).stream()
                        .filter(column -> fields.contains(column.field()))
                        .collect(toMap(column -> column.field().name(), column -> column)),
                parts.shard());
    }

    PlanStep inOrder(List<PartFile> files) {
        List<List<PartFile>> runs = new ArrayList<>();
        Group previous = null;
        for (PartFile file : files) {
            Group group = groupOf(file);
            if (!group.equals(previous)) {
                runs.add(new ArrayList<>());
            }
            runs.get(runs.size() - 1).add(file);
            previous = group;
        }
        return plan(files, runs);
    }

    List<Field> storedFields() {
        return fields.stream()
                .filter(field -> !virtual.containsKey(field.name()))
                .toList();
    }

    private PlanStep inAnyOrder(List<PartFile> files) {
        return plan(
                files,
                files.stream()
                        .collect(groupingBy(this::groupOf, LinkedHashMap::new, Collectors.toList()))
                        .values());
    }

    private PlanStep plan(List<PartFile> files, Collection<List<PartFile>> groups) {
        if (files.isEmpty()) {
            return new ValuesStep(Block.empty(fields));
        }
        if (fields.isEmpty()) {
            return NumbersStep.emptyRows(
                    files.stream().mapToLong(PartFile::rows).sum());
        }
        return groups.size() > MAX_GROUPS
                ? new PartReadStep(this, files)
                : UnionStep.of(groups.stream().map(this::planGroup).toList());
    }

    private PlanStep planGroup(List<PartFile> files) {
        PartLayout layout = files.get(0).layout();
        return storedFields().stream()
                        .allMatch(field ->
                                layout.positionOf(field.name()) >= 0 && DuckDbTypes.canReadFromPart(field.type()))
                ? new PartScanStep(this, files)
                : new PartReadStep(this, files);
    }

    private Group groupOf(PartFile file) {
        return new Group(
                file.layout(),
                virtual.values().stream()
                        .map(column -> column.sqlIn(file, shard))
                        .toList());
    }
}
