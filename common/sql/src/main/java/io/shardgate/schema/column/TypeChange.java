package io.shardgate.schema.column;

import io.shardgate.block.ColumnInterleaver;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.cast.AccurateCast;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.EnumType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * What {@code MODIFY COLUMN} does to a column's values. It is a cast that refuses a value which does not fit. As in
 * ClickHouse, an Enum keeps its numbers, so its names can change.
 */
public final class TypeChange {
    private final DataType from;
    private final DataType to;
    private final UnaryOperator<Column> cast;

    /** Throws if no value of the one type can become one of the other. */
    public TypeChange(DataType from, DataType to) {
        this.from = from;
        this.to = to;
        DataType source = withEnumsAsNumbers(from.baseType(), to);
        if (TypeTraits.isIntegerOfAnyWidth(source) && TypeTraits.isFloat(to.baseType()) && !keepsEveryValue()) {
            // Any other cast would round a large integer, such as an ID.
            cast = AccurateCast.converter(source, to.baseType());
        } else {
            cast = CastMode.EXACT.converter(source, to.baseType());
        }
    }

    /** Whether the column stops being Nullable. Its NULLs then get its default. */
    public boolean replacesNulls() {
        return from.isNullable() && !to.isNullable();
    }

    /** Whether every value of the old type fits, so that the stored ones need no check. */
    public boolean keepsEveryValue() {
        return Widenings.holdsEveryValue(from.baseType(), to.baseType());
    }

    /** Converts the values. A NULL becomes the new type's default. */
    public Column apply(Column values) {
        BitSet nulls = values instanceof NullableColumn nullable ? nullable.nulls() : new BitSet(0);
        Column present = values instanceof NullableColumn nullable ? nullable.values() : values;
        if (!nulls.isEmpty()) {
            int[] rows = ColumnInterleaver.complement(nulls, values.size());
            present = present.gather(rows, 0, rows.length);
        }
        Column converted = to.isNullable() ? new NullableColumn(cast.apply(present)) : cast.apply(present);
        return nulls.isEmpty()
                ? converted
                : ColumnInterleaver.interleave(
                        to, nulls, DefaultValueFiller.ofType(to, nulls.cardinality()), converted);
    }

    /** Replaces each Enum that becomes an Enum with an integer type, whose column has the same layout. */
    private static DataType withEnumsAsNumbers(DataType from, DataType target) {
        DataType to = target.baseType();
        if (from.baseType() instanceof EnumType old && to instanceof EnumType next && !old.equals(next)) {
            checkKeepsNumbers(old, next);
            return from.isNullable() ? new NullableType(SimpleType.INT16) : SimpleType.INT16;
        }
        if (from instanceof ArrayType old && to instanceof ArrayType next) {
            return new ArrayType(withEnumsAsNumbers(old.element(), next.element()));
        }
        if (from instanceof MapType old && to instanceof MapType next) {
            return new MapType(
                    withEnumsAsNumbers(old.key(), next.key()), withEnumsAsNumbers(old.value(), next.value()));
        }
        if (from instanceof TupleType old && to instanceof TupleType next) {
            List<DataType> elements = new ArrayList<>(old.elements());
            for (int i = 0; i < elements.size(); i++) {
                int position = Widenings.counterpartOf(i, old, next);
                if (position >= 0) {
                    elements.set(
                            i,
                            withEnumsAsNumbers(elements.get(i), next.elements().get(position)));
                }
            }
            return new TupleType(elements, old.names());
        }
        return from;
    }

    private static void checkKeepsNumbers(EnumType old, EnumType next) {
        Map<String, Integer> numbers = new HashMap<>();
        next.names().forEach((number, name) -> numbers.put(name, number));
        old.names().forEach((number, name) -> {
            if (!numbers.getOrDefault(name, number).equals(number)) {
                throw ErrorCode.CANNOT_CONVERT_TYPE.exception("The number of '" + name + "' would change from " + number
                        + " to " + numbers.get(name) + ". To number an Enum anew, change it to String first");
            }
        });
    }
}
