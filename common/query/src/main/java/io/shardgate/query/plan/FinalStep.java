package io.shardgate.query.plan;

import static java.util.stream.Collectors.toSet;

import io.shardgate.block.Block;
import io.shardgate.collapse.Collapser;
import io.shardgate.function.scalar.tuple.Subcolumns;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.sort.SortKeys;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * {@code FINAL}: gives a replica's rows as they would be if all its parts were merged into one. DuckDB sorts the rows
 * by key, and the code that merges use then collapses them.
 *
 * @param stored every column of the table, in order, with older rows before newer ones
 */
public record FinalStep(PlanStep stored, Relation.MergeRule mergeRule, List<Field> fields) implements PlanStep {
    public static PlanStep of(Relation.Parts parts, List<Field> fields) {
        List<Field> all = Stream.concat(parts.columns().stream().map(ColumnDefinition::field), fields.stream())
                .distinct()
                .toList();
        List<PlanStep> scans = new ArrayList<>();
        // A scan groups the parts by their columns, which would lose their order. So each run of consecutive parts with
        // the same columns gets its own scan.
        List<PartFile> files = parts.files();
        for (int from = 0, to = 1; from < files.size(); to++) {
            if (to == files.size()
                    || !files.get(to).columns().equals(files.get(from).columns())) {
                scans.add(PartScanStep.of(
                        new Relation.Parts(parts.columns(), files.subList(from, to), parts.shard()), all));
                from = to;
            }
        }
        return scans.isEmpty()
                ? new ValuesStep(Block.empty(fields))
                : new FinalStep(UnionStep.of(scans), withSubcolumnsRead(parts.mergeRule(), all), fields);
    }

    /** In a plan, every name must be a whole column, but a key may name a part of one, as in {@code geo.lat}. */
    private static Relation.MergeRule withSubcolumnsRead(Relation.MergeRule rule, List<Field> columns) {
        Set<String> names = columns.stream().map(Field::name).collect(toSet());
        return new Relation.MergeRule(
                rule.sortKey().stream()
                        .map(key -> withSubcolumnsRead(key, names))
                        .toList(),
                rule.collapse());
    }

    private static Expression withSubcolumnsRead(Expression expression, Set<String> columns) {
        if (expression instanceof Identifier name && !columns.contains(name.name())) {
            return Subcolumns.resolve(
                            name, start -> columns.contains(start.name()) ? Optional.of(start) : Optional.empty())
                    .orElse(name);
        }
        return ExpressionTrees.mapChildren(expression, child -> withSubcolumnsRead(child, columns));
    }

    /**
     * Returns whether the condition uses only columns of the sorting key. It then keeps or drops all rows of a key
     * alike, and may be applied before merging.
     */
    boolean usesOnlySortKey(Expression condition) {
        return ExpressionTrees.columns(List.of(condition)).stream()
                .map(Identifier::of)
                .allMatch(mergeRule.sortKey()::contains);
    }

    FinalStep where(Expression condition) {
        return new FinalStep(FilterStep.of(stored, condition), mergeRule, fields);
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        UniqueColumnNames names = new UniqueColumnNames();
        stored.fields().forEach(field -> names.unique(field.name()));
        PlanStep keyed = ProjectStep.adding(
                stored, mergeRule.sortKey().stream().map(names::output).toList());
        int firstKey = stored.fields().size();
        List<DataType> keyTypes =
                keyed.fields().stream().skip(firstKey).map(Field::type).toList();
        Collapser collapser = mergeRule
                .collapse()
                .open(
                        keyed.fields(),
                        block -> new SortKeys(
                                block.columns().stream().skip(firstKey).toList(), keyTypes));
        return new AdjacentKeysStep(keyed, firstKey, keyed.fields().size())
                .open(execution)
                .map(collapser::add)
                .followedBy(collapser::flush)
                .map(mergeRule.collapse()::withoutDeleteMarkers)
                .map(this::wanted);
    }

    private Block wanted(Block block) {
        return new Block(
                fields, fields.stream().map(field -> block.column(field.name())).toList(), block.rows());
    }
}
