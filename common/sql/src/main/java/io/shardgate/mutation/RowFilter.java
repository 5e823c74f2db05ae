package io.shardgate.mutation;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SyntaxTraversal;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Selects the rows for which a condition is neither zero nor NULL. */
public final class RowFilter {
    private final Expression condition;
    private final BoundMutation mutation;
    private final RowExpression compiled;
    private final boolean isForTtl;

    RowFilter(Expression condition, BoundMutation mutation) {
        this(condition, mutation, ErrorCode.BAD_ARGUMENTS);
    }

    /** @param code the code with which a condition of another type is refused */
    RowFilter(Expression condition, BoundMutation mutation, ErrorCode code) {
        this(condition, mutation, code, false);
    }

    private RowFilter(Expression condition, BoundMutation mutation, ErrorCode code, boolean isForTtl) {
        this.isForTtl = isForTtl;
        this.condition = condition;
        this.mutation = mutation;
        compiled = new RowExpression(condition, mutation);
        DataType type = compiled.type().baseType();
        if (!(type.newColumn() instanceof LongColumn && type.isInteger())
                && !isFloat()
                && type != SimpleType.BOOL
                && type != SimpleType.NOTHING) {
            throw code.exception("The condition of a mutation must be a number or Bool, not " + compiled.type());
        }
    }

    static RowFilter ofAllRows(BoundMutation mutation) {
        return new RowFilter(new Expression.BoolLiteral(true), mutation);
    }

    static RowFilter forTtl(BoundMutation mutation) {
        return new RowFilter(new Expression.BoolLiteral(true), mutation, ErrorCode.BAD_ARGUMENTS, true);
    }

    /** Present for MATERIALIZE TTL, which selects all rows but concerns only the parts that are due at this time. */
    public Optional<Instant> expiryTime() {
        return isForTtl ? Optional.of(mutation.now()) : Optional.empty();
    }

    /** Returns the stored columns that it reads, as they were when the statement ran. */
    public List<Field> columns() {
        return compiled.columns();
    }

    /** @param rows they have at least the filter's {@link #columns}, under any names */
    public BitSet select(Block rows, String partition) {
        Column result = compiled.evaluate(rows, partition);
        BitSet selected = new BitSet(rows.rows());
        if ((result instanceof NullableColumn nullable ? nullable.values() : result) instanceof LongColumn values) {
            boolean isFloat = isFloat();
            for (int row = 0; row < rows.rows(); row++) {
                if (isFloat ? values.getDouble(row) != 0 : values.get(row) != 0) {
                    selected.set(row);
                }
            }
        }
        if (result instanceof NullableColumn nullable) {
            selected.andNot(nullable.nulls());
        }
        return selected;
    }

    /** Returns a condition on the table as it is now, which every selected row meets. */
    Expression necessaryCondition(LocalTable table) {
        return conjunction(term -> SyntaxTraversal.withDescendants(term)
                        .noneMatch(node -> node instanceof Expression.Identifier name
                                && mutation.constants().indexOf(name.name()) >= 0)
                && new RowExpression(term, mutation).columns().stream().allMatch(column -> isUnchanged(column, table)));
    }

    /** Returns a filter with only those terms of the condition that read none but these columns. */
    RowFilter onColumns(Set<Integer> ids) {
        return new RowFilter(
                conjunction(term -> new RowExpression(term, mutation)
                        .columns().stream().allMatch(column -> ids.contains(column.id()))),
                mutation,
                ErrorCode.BAD_ARGUMENTS,
                isForTtl);
    }

    private Expression conjunction(Predicate<Expression> isKept) {
        List<Expression> kept = termsOf(condition).filter(isKept).toList();
        if (kept.isEmpty()) {
            return new Expression.BoolLiteral(true);
        }
        return kept.size() == 1 ? kept.get(0) : new Expression.Call("and", kept);
    }

    private static Stream<Expression> termsOf(Expression expression) {
        return expression instanceof Expression.Call call && call.function().equals("and")
                ? call.arguments().stream().flatMap(RowFilter::termsOf)
                : Stream.of(expression);
    }

    private static boolean isUnchanged(Field column, LocalTable table) {
        return table.columns().fields().stream()
                .anyMatch(now -> now.id() == column.id()
                        && now.name().equals(column.name())
                        && now.type().equals(column.type()));
    }

    private boolean isFloat() {
        return compiled.type().baseType() instanceof SimpleType simple && simple.isFloat();
    }
}
