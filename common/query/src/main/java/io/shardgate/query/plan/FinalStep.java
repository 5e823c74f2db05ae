package io.shardgate.query.plan;

import static java.util.stream.Collectors.toSet;

import io.shardgate.block.Block;
import io.shardgate.collapse.Collapser;
import io.shardgate.column.Column;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.function.scalar.tuple.Subcolumns;
import io.shardgate.query.context.Relation;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.sort.SortKeys;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * {@code FINAL}: gives a table's rows as they would be if all its parts were merged into one. DuckDB sorts the rows by
 * key, and the code that merges use then collapses them.
 *
 * @param stored the columns of the table that are needed, in its order, and then any others
 * @param recency puts the older of two rows with one key first. Rows that it cannot tell apart must come in that order.
 */
public record FinalStep(PlanStep stored, Relation.MergeRule mergeRule, List<Expression> recency, List<Field> fields)
        implements PlanStep {
    private static final Pattern COMPARISONS =
            Pattern.compile("and|or|not|tuple|in|notIn|equals|notEquals|(less|greater)(OrEquals)?");

    /** Collapses the rows of one replica. */
    public static PlanStep of(Relation.Parts parts, List<Field> fields) {
        Relation.MergeRule rule = withSubcolumnsRead(parts.mergeRule(), parts.columns());
        List<Field> needed = needed(parts.columns(), rule, List.of(), fields);
        return new PrunableStep(fields, conditions -> {
            // Any other condition could rule out the part whose row replaces one that meets it.
            List<PartFile> files = parts.files()
                    .select(conditions.stream()
                            .filter(condition -> usesOnly(rule.sortKey(), condition))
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

    /**
     * Returns whether the condition uses only elements of the sorting key. It then keeps or drops all rows of a key
     * alike, and may be applied before merging.
     */
    boolean usesOnlySortKey(Expression condition) {
        // A Distributed table may declare a column with another type than the shards compare it in.
        return usesOnly(mergeRule.sortKey(), condition)
                && fields.stream()
                        .filter(field ->
                                ExpressionTrees.columns(List.of(condition)).contains(field.name()))
                        .allMatch(field -> storedType(field).equals(field.type()));
    }

    private static boolean usesOnly(List<Expression> sortKey, Expression condition) {
        return sortKey.contains(condition)
                || (!(condition instanceof Identifier)
                        && ExpressionTrees.children(condition).stream().allMatch(child -> usesOnly(sortKey, child)));
    }

    /**
     * Applies the conditions of a query that reads this one as a subquery or a view. They meet rows here that they would
     * never have seen, so those that a row can make fail are left out.
     */
    private FinalStep narrowedBy(List<Expression> conditions) {
        List<Expression> early = conditions.stream()
                .filter(condition -> usesOnlySortKey(condition) && onlyCompares(condition))
                .toList();
        return early.isEmpty() ? this : where(ExpressionTrees.and(early));
    }

    private boolean onlyCompares(Expression condition) {
        return mergeRule.sortKey().contains(condition)
                || ExpressionTrees.isConstant(condition)
                || (condition instanceof Call call
                        && COMPARISONS.matcher(call.function()).matches()
                        && call.arguments().stream().allMatch(this::onlyCompares));
    }

    FinalStep where(Expression condition) {
        return new FinalStep(FilterStep.of(stored, condition), mergeRule, recency, fields);
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        UniqueColumnNames names = new UniqueColumnNames();
        stored.fields().forEach(field -> names.unique(field.name()));
        PlanStep keyed = ProjectStep.adding(
                stored,
                Stream.concat(mergeRule.sortKey().stream(), recency.stream())
                        .map(names::output)
                        .toList());
        int firstKey = stored.fields().size();
        int lastKey = firstKey + mergeRule.sortKey().size();
        List<DataType> keyTypes = keyed.fields().subList(firstKey, lastKey).stream()
                .map(Field::type)
                .toList();
        Collapser collapser = mergeRule
                .collapse()
                .open(keyed.fields(), block -> new SortKeys(block.columns().subList(firstKey, lastKey), keyTypes));
        return new AdjacentKeysStep(keyed, firstKey, keyed.fields().size())
                .open(execution)
                .map(collapser::add)
                .followedBy(collapser::flush)
                .map(mergeRule.collapse()::withoutDeleteMarkers)
                .map(this::wanted);
    }

    private Block wanted(Block block) {
        return new Block(
                fields,
                fields.stream()
                        .map(field -> asDeclared(block.column(field.name()), field))
                        .toList(),
                block.rows());
    }

    private Column asDeclared(Column values, Field field) {
        DataType type = storedType(field);
        return type.equals(field.type()) ? values : InsertCast.cast(values, type, field.type());
    }

    private DataType storedType(Field field) {
        return stored.fields().get(stored.position(field.name())).type();
    }
}
