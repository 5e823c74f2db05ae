package io.shardgate.node.read;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.node.part.PartFolder;
import io.shardgate.node.state.Part;
import io.shardgate.query.context.Relation;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.ColumnDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Describes a table's parts as a relation that the query engine can scan. */
public final class PartRelationFactory {
    private PartRelationFactory() {}

    /** @param shown selects the columns that {@code *} expands to; a query can still name the others */
    public static Relation.Parts of(
            LocalTable table, Predicate<String> shown, List<Part> parts, PartFolder folder, int shard) {
        Map<Long, Set<String>> missingColumns = new HashMap<>();
        List<ColumnDefinition> columns = table.definition().columns().stream()
                .map(column -> shown.test(column.name())
                        ? column
                        : new ColumnDefinition(
                                column.name(),
                                column.type(),
                                column.expression(),
                                true,
                                column.comment(),
                                column.codec()))
                .toList();
        return new Relation.Parts(
                columns,
                parts.stream()
                        .map(part -> new Relation.PartFile(
                                folder.pathOf(part.name()),
                                part.rows(),
                                missingColumns.computeIfAbsent(
                                        part.schemaVersion(), table.definition().history()::columnsAddedAfter)))
                        .toList(),
                shard,
                new Relation.MergeRule(
                        requireNonNullElse(table.definition().storage().orderBy(), List.of()), table.collapse()));
    }
}
