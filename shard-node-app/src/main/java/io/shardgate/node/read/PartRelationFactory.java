package io.shardgate.node.read;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.state.Part;
import io.shardgate.parquet.PartReader;
import io.shardgate.query.context.Relation;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.type.Field;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/** Describes a table's parts as a relation that the query engine can scan. It matches their columns by ID. */
final class PartRelationFactory {
    /** All parts of a table that were written under one schema version have the same columns, so one footer is read. */
    private final Cache<Layout, List<Field>> storedFields =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    private record Layout(UUID table, long schemaVersion) {}

    /**
     * Builds the relation. The parts must be pinned, and must have passed their checksums.
     *
     * @param shown selects the columns that {@code *} expands to; a query can still name the others
     */
    Relation.Parts of(LocalTable table, Predicate<String> shown, List<Part> parts, PartFolder folder, int shard) {
        Map<Long, List<String>> columnsByVersion = new HashMap<>();
        List<ColumnDefinition> columns = table.columns().storedDefinitions().stream()
                .map(column -> shown.test(column.name())
                        ? column
                        : column.withExpression(ColumnDefinition.Kind.MATERIALIZED, column.expression()))
                .toList();
        return new Relation.Parts(
                columns,
                parts.stream()
                        .map(part -> new Relation.PartFile(
                                folder.pathOf(part.name()),
                                part.rows(),
                                columnsByVersion.computeIfAbsent(
                                        part.schemaVersion(), version -> currentNames(table, part, folder))))
                        .toList(),
                shard,
                new Relation.MergeRule(table.engine().sortKey(table.definition().storage()), table.collapse()));
    }

    private List<String> currentNames(LocalTable table, Part part, PartFolder folder) {
        List<Field> stored = storedFields.get(
                new Layout(table.id(), part.schemaVersion()), layout -> readFields(folder.pathOf(part.name())));
        return table.mappingOfPart(stored).targets().stream()
                .map(target -> target.map(Field::name).orElse(""))
                .toList();
    }

    private static List<Field> readFields(Path part) {
        try (PartReader reader = new PartReader(part)) {
            return reader.fields();
        } catch (IOException unreadable) {
            throw ShardgateException.of(unreadable);
        }
    }
}
