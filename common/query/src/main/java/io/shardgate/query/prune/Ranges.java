package io.shardgate.query.prune;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.sort.SortKeys;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * The values that one expression takes in each part. A part that is neither {@code bounded} nor {@code onlyNull} may
 * have any value, NaN included.
 *
 * @param type the type of the bounds, which are never NULL
 * @param bounded the parts whose values other than NULL all lie between their rows of {@code min} and {@code max}
 */
record Ranges(int parts, DataType type, IntList bounded, Column min, Column max, BitSet mayBeNull, BitSet onlyNull) {
    /** Stands for a bound in the expressions that are evaluated on the bounds. */
    static final Identifier BOUND = Identifier.of("bound");

    Possibilities isNull() {
        BitSet mayHaveValue = (BitSet) onlyNull.clone();
        mayHaveValue.flip(0, parts);
        return new Possibilities(mayBeNull, mayHaveValue);
    }

    /** @param comparison {@code less} or {@code lessOrEquals} */
    Possibilities isBelow(String comparison, Expression constant) {
        return decide(
                holds(min, comparison, constant),
                holds(max, comparison, constant).negate());
    }

    /** @param comparison {@code greater} or {@code greaterOrEquals} */
    Possibilities isAbove(String comparison, Expression constant) {
        return decide(
                holds(max, comparison, constant),
                holds(min, comparison, constant).negate());
    }

    Possibilities isEqualTo(Expression constant) {
        return isBelow("lessOrEquals", constant).and(isAbove("greaterOrEquals", constant));
    }

    Possibilities isIn(List<Expression> list) {
        SortedValues members = new SortedValues(Deterministic.listAs(type, list), type);
        SortKeys least = new SortKeys(List.of(min), List.of(type));
        SortKeys greatest = new SortKeys(List.of(max), List.of(type));
        IntPredicate mayBeTrue = row -> members.hasBetween(least, greatest, row);
        IntPredicate isMember = holds(min, "in", new Call("tuple", list));
        return decide(mayBeTrue, row -> least.compare(row, greatest, row) != 0 || !isMember.test(row));
    }

    /** Applies a function of {@link #BOUND} that never decreases. */
    Ranges map(Expression function) {
        CompiledExpression compiled = Deterministic.compile(function, List.of(new Field(BOUND.name(), type)));
        return new Ranges(
                parts,
                compiled.type().baseType(),
                bounded,
                ColumnLoops.valuesOf(evaluate(compiled, min)),
                ColumnLoops.valuesOf(evaluate(compiled, max)),
                mayBeNull,
                onlyNull);
    }

    Ranges withBounds(Column least, Column greatest) {
        return new Ranges(parts, type, bounded, least, greatest, mayBeNull, onlyNull);
    }

    private IntPredicate holds(Column bounds, String comparison, Expression constant) {
        Column results = evaluate(
                Deterministic.compile(Call.of(comparison, BOUND, constant), List.of(new Field(BOUND.name(), type))),
                bounds);
        LongColumn flags = (LongColumn) ColumnLoops.valuesOf(results);
        return row -> !ColumnLoops.isNull(results, row) && flags.get(row) != 0;
    }

    private Column evaluate(CompiledExpression compiled, Column bounds) {
        return Deterministic.evaluate(
                compiled, new Block(List.of(new Field(BOUND.name(), type)), List.of(bounds), bounded.size()));
    }

    private Possibilities decide(IntPredicate mayBeTrue, IntPredicate mayBeFalse) {
        Possibilities found = Possibilities.of(parts, bounded, mayBeTrue, mayBeFalse);
        found.mayBeTrue().andNot(onlyNull);
        found.mayBeFalse().andNot(onlyNull);
        return found;
    }
}
