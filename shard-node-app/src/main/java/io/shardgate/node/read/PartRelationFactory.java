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
import java.util.function.Predicate;

/** Describes a table's parts as a relation that the query engine can scan. It matches their columns by ID. */
final class PartRelationFactory {
    /** The parts of one layout have the same columns, so one footer is read. */
    private final Cache<Part.Layout, List<Field>> storedFields =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    /**
     * Builds the relation. The parts must be pinned, and must have passed their checksums.
     *
     * @param shown selects the columns that {@code *} expands to; a query can still name the others
     */
    Relation.Parts of(LocalTable table, Predicate<String> shown, List<Part> parts, PartFolder folder, int shard) {
        Map<Part.Layout, List<String>> columnsByLayout = new HashMap<>();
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
                                columnsByLayout.computeIfAbsent(
                                        part.layout(), layout -> currentNames(table, part, folder)),
                                storedFields(part, folder)))
                        .toList(),
                shard,
                new Relation.MergeRule(table.engine().sortKey(table.definition().storage()), table.collapse()));
    }

    private List<String> currentNames(LocalTable table, Part part, PartFolder folder) {
        return part.mappingIn(table, storedFields(part, folder)).targets().stream()
                .map(target -> target.map(Field::name).orElse(""))
                .toList();
    }

    private List<Field> storedFields(Part part, PartFolder folder) {
        return storedFields.get(part.layout(), layout -> readFields(folder.pathOf(part.name())));
    }

    private static List<Field> readFields(Path part) {
        try (PartReader reader = new PartReader(part)) {
            return reader.fields();
        } catch (IOException unreadable) {
            throw ShardgateException.of(unreadable);
        }
    }
}
