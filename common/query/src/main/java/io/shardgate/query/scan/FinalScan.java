package io.shardgate.query.scan;

import static java.util.stream.Collectors.toSet;

import io.shardgate.block.Block;
import io.shardgate.function.scalar.tuple.Subcolumns;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.plan.FinalStep;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.PrunableStep;
import io.shardgate.query.plan.ShardScanStep;
import io.shardgate.query.plan.ValuesStep;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Plans the reading of the rows and columns that a {@link FinalStep} needs. */
public final class FinalScan {
    private FinalScan() {}

    /** Collapses the rows of one replica. */
    public static PlanStep of(Relation.Parts parts, List<Field> fields) {
        Relation.MergeRule rule = withSubcolumnsRead(parts.mergeRule(), parts.columns());
        List<Field> needed = needed(parts.columns(), rule, List.of(), fields);
        return new PrunableStep(fields, conditions -> {
            // Any other condition could rule out the part whose row replaces one that meets it.
            List<PartFile> files = parts.files()
                    .select(conditions.stream()
                            .filter(condition -> FinalStep.usesOnly(rule.sortKey(), condition))
                            .toList());
            return files.isEmpty()
                    ? new ValuesStep(Block.empty(fields))
                    : new FinalStep(PartScan.over(parts, needed).inOrder(files), rule, List.of(), fields)
                            .narrowedBy(conditions);
        });
    }

    /**
     * Collapses the rows of all shards together. The shards send their rows as they are stored, since their own FINAL
     * would hide the rows that delete or cancel a key on another shard.
     */
    public static PlanStep acrossShards(Relation.Sharded table, Relation.MovedKeys moved, List<Field> fields) {
        Field epoch = PartVirtualColumn.WEIGHTS_EPOCH.field();
        Relation.MergeRule rule = withSubcolumnsRead(moved.mergeRule(), moved.columns());
        List<Expression> recency =
                List.of(Identifier.of(epoch.name()), withSubcolumnsRead(moved.isAtOwner(), namesOf(moved.columns())));
        List<Field> wanted = Stream.concat(fields.stream(), Stream.of(epoch, PartVirtualColumn.SHARD_NUM.field()))
                .toList();
        FinalStep collapsed = new FinalStep(
                ShardScanStep.of(table, false, needed(moved.columns(), rule, recency, wanted)), rule, recency, fields);
        return new PrunableStep(fields, collapsed::narrowedBy);
    }

    private static List<Field> needed(
            List<ColumnDefinition> columns, Relation.MergeRule rule, List<Expression> recency, List<Field> wanted) {
        Set<String> used = new HashSet<>(ExpressionTrees.columns(rule.sortKey()));
        used.addAll(ExpressionTrees.columns(recency));
        wanted.forEach(field -> used.add(field.name()));
        Set<String> listed = new HashSet<>();
        List<Field> needed = Stream.concat(columns.stream().map(ColumnDefinition::field), wanted.stream())
                .filter(field -> used.contains(field.name()) || rule.collapse().reads(field.name()))
                .filter(field -> listed.add(field.name()))
                .toList();
        // DuckDB cannot sort rows without columns.
        return needed.isEmpty() ? List.of(columns.get(0).field()) : needed;
    }

    private static Set<String> namesOf(List<ColumnDefinition> columns) {
        return columns.stream().map(ColumnDefinition::name).collect(toSet());
    }

    /** In a plan, every name must be a whole column, but a key may name a part of one, as in {@code geo.lat}. */
    private static Relation.MergeRule withSubcolumnsRead(Relation.MergeRule rule, List<ColumnDefinition> columns) {
        Set<String> names = namesOf(columns);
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
}
