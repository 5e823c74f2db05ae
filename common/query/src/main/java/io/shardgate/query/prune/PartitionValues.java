package io.shardgate.query.prune;

import com.google.common.base.Suppliers;
import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.sort.SortKeys;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.JsonType;
import io.shardgate.type.SimpleType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The values that are the same in all rows of a part: its partition's ID, and each element of the partition key. Any
 * condition over only those is decided exactly.
 */
final class PartitionValues {
    private final List<Field> columns;
    private final List<Expression> key;
    private final List<? extends PartSummary> parts;
    private final List<Field> keyFields = new ArrayList<>();
    private final Map<Expression, Expression> keyReferences = new HashMap<>();
    private final Supplier<Values> ids = Suppliers.memoize(this::readIds);
    private final Supplier<Values> keys = Suppliers.memoize(this::readKeys);

    /** A row of values for each of the parts that have them. */
    private record Values(Block rows, IntList parts) {}

    PartitionValues(List<Field> columns, List<Expression> key, List<? extends PartSummary> parts) {
        this.columns = columns;
        this.key = key;
        this.parts = parts;
        UniqueColumnNames names = new UniqueColumnNames();
        columns.forEach(column -> names.unique(column.name()));
        for (Expression element : key) {
            Field field = new Field(names.unique("_partition_value"), typeOf(element));
            keyFields.add(field);
            // Some functions take only constants, so a constant stays one.
            if (!ExpressionTrees.isConstant(element)) {
                keyReferences.put(element, Identifier.of(field.name()));
            }
        }
    }

    DataType typeOf(Expression expression) {
        return CompiledExpression.compile(expression, columns).type();
    }

    /** Decides a test, unless it needs a value that differs between the rows of a part. */
    Optional<Possibilities> evaluate(Expression test) {
        Expression overKey = ExpressionTrees.substitute(test, keyReferences);
        Set<String> inputs = ExpressionTrees.columns(List.of(overKey));
        String id = PartFilter.PARTITION_ID.name();
        if (Set.of(id).containsAll(inputs) && columns.stream().map(Field::name).noneMatch(id::equals)) {
            return Optional.of(evaluate(overKey, ids.get()));
        }
        return keyFields.stream().map(Field::name).toList().containsAll(inputs)
                ? Optional.of(evaluate(overKey, keys.get()))
                : Optional.empty();
    }

    /** As {@link #whereIn}, for the constants that {@code =} converts just as IN does. */
    Possibilities whereEqual(Expression value, Expression constant) {
        DataType type = typeOf(value).baseType();
        DataType other = typeOf(constant);
        boolean isAlike = type.equals(other) || other == SimpleType.STRING || (type.isInteger() && other.isInteger());
        return isAlike ? whereIn(value, List.of(constant)) : Possibilities.unknown(parts.size());
    }

    /**
     * Computes the partitions of the listed values of a column, for each element of the key that reads no other column.
     * This is all that a key such as {@code cityHash64(user) % 16} can tell.
     */
    Possibilities whereIn(Expression value, List<Expression> list) {
        Possibilities found = Possibilities.unknown(parts.size());
        for (int i = 0; i < key.size(); i++) {
            if (value instanceof Identifier column
                    && ExpressionTrees.columns(List.of(key.get(i))).equals(Set.of(column.name()))
                    && equalValuesAreIdentical(typeOf(column).baseType())) {
                found = found.and(withElementOf(new Field(column.name(), typeOf(column)), list, i));
            }
        }
        return found;
    }

    /** Zero equals minus zero, for example, and has another hash. */
    private static boolean equalValuesAreIdentical(DataType type) {
        return type.children().isEmpty() && !TypeTraits.isFloat(type) && !(type instanceof JsonType);
    }

    private Possibilities withElementOf(Field column, List<Expression> list, int element) {
        Column members = Deterministic.listAs(column.type().baseType(), list);
        Block rows = new Block(
                List.of(column),
                List.of(column.type().isNullable() ? new NullableColumn(members, new BitSet()) : members),
                members.size());
        DataType type = keyFields.get(element).type();
        SortedValues wanted = new SortedValues(
                Deterministic.evaluate(Deterministic.compile(key.get(element), rows.fields()), rows), type);
        SortKeys stored = new SortKeys(List.of(keys.get().rows().column(element)), List.of(type));
        return decide(keys.get(), row -> wanted.hasBetween(stored, stored, row), row -> true);
    }

    private Possibilities evaluate(Expression test, Values values) {
        CompiledExpression compiled =
                Deterministic.compile(Call.of("not", test), values.rows().fields());
        Column negated = Deterministic.evaluate(compiled, values.rows());
        LongColumn isFalse = (LongColumn) ColumnLoops.valuesOf(negated);
        return decide(
                values,
                row -> !ColumnLoops.isNull(negated, row) && isFalse.get(row) == 0,
                row -> !ColumnLoops.isNull(negated, row) && isFalse.get(row) != 0);
    }

    private Possibilities decide(Values values, IntPredicate mayBeTrue, IntPredicate mayBeFalse) {
        return Possibilities.of(parts.size(), values.parts(), mayBeTrue, mayBeFalse);
    }

    private Values readIds() {
        BytesColumn values = new BytesColumn(0);
        parts.forEach(part -> values.append(part.partitionId()));
        return new Values(
                new Block(List.of(PartFilter.PARTITION_ID), List.of(values), parts.size()),
                IntArrayList.toList(IntStream.range(0, parts.size())));
    }

    private Values readKeys() {
        List<Column> values = Block.newColumns(keyFields);
        IntList known = new IntArrayList();
        for (int part = 0; part < parts.size(); part++) {
            List<Column> value = parts.get(part).partitionValue().orElse(null);
            if (value != null) {
                known.add(part);
                for (int i = 0; i < values.size(); i++) {
                    values.get(i).appendRange(value.get(i), 0, 1);
                }
            }
        }
        return new Values(new Block(keyFields, values, known.size()), known);
    }
}
