package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.collapse.Collapser;
import io.shardgate.column.Column;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.query.context.Relation;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.sort.SortKeys;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.List;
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

    /** Whether the condition reads columns only through elements of this sorting key. */
    public static boolean usesOnly(List<Expression> sortKey, Expression condition) {
        return sortKey.contains(condition)
                || (!(condition instanceof Identifier)
                        && ExpressionTrees.children(condition).stream().allMatch(child -> usesOnly(sortKey, child)));
    }

    /**
     * Applies the conditions of a query that reads this one as a subquery or a view. They meet rows here that they would
     * never have seen, so those that a row can make fail are left out.
     */
    public FinalStep narrowedBy(List<Expression> conditions) {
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
