package io.shardgate.schema.column;

import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.WideIntegerType;
import java.math.BigInteger;
import java.util.stream.IntStream;

/** Knows which types hold every value of another. Where it is in doubt it says no, which costs only a check. */
public final class Widenings {
    private static final int NANOSECONDS = 9;

    private Widenings() {}

    static boolean holdsEveryValue(DataType source, DataType target) {
        DataType from = source.baseType();
        DataType to = target.baseType();
        if (source.isNullable() && !target.isNullable()) {
            return false;
        }
        if (from.equals(to) || (to == SimpleType.STRING && !(from instanceof AggregateFunctionType))) {
            return true;
        }
        if (from instanceof TupleType old && to instanceof TupleType next) {
            return IntStream.range(0, old.elements().size()).allMatch(i -> {
                int position = counterpartOf(i, old, next);
                return position < 0
                        || holdsEveryValue(
                                old.elements().get(i), next.elements().get(position));
            });
        }
        if (from instanceof ArrayType || from instanceof MapType) {
            return from.getClass() == to.getClass()
                    && IntStream.range(0, from.children().size())
                            .allMatch(i -> holdsEveryValue(
                                    from.children().get(i), to.children().get(i)));
        }
        return holdsEveryScalar(from, to);
    }

    /** Whether the change leaves each value's bits and their order as they are, which a key needs. */
    public static boolean keepsRepresentation(DataType source, DataType target) {
        DataType from = source.baseType();
        DataType to = target.baseType();
        if (source.isNullable() != target.isNullable()) {
            return false;
        }
        if (from instanceof ArrayType old && to instanceof ArrayType next) {
            return keepsRepresentation(old.element(), next.element());
        }
        if (from instanceof EnumType old && to instanceof EnumType next) {
            return old.width() == next.width() && holdsEveryScalar(from, to);
        }
        if (from instanceof DateTime64Type && to instanceof DateTime64Type) {
            return TypeTraits.scale(from) == TypeTraits.scale(to);
        }
        return !(to instanceof EnumType) && asInteger(from).equals(asInteger(to));
    }

    /** The position in the new tuple of an old element, or -1. A cast matches named tuples by name. */
    static int counterpartOf(int element, TupleType old, TupleType next) {
        if (old.isNamed() && next.isNamed()) {
            return next.names().indexOf(old.names().get(element));
        }
        return element < next.elements().size() ? element : -1;
    }

    private static boolean holdsEveryScalar(DataType from, DataType to) {
        if (from instanceof EnumType old && to instanceof EnumType next) {
            return next.names().keySet().containsAll(old.names().keySet());
        }
        if (from instanceof FixedStringType old && to instanceof FixedStringType next) {
            return old.length() <= next.length();
        }
        if (TypeTraits.isTemporal(from) && TypeTraits.isTemporal(to)) {
            return holdsEveryTime(from, to);
        }
        if (to instanceof DecimalType next && from instanceof DecimalType old) {
            return old.scale() <= next.scale() && old.precision() - old.scale() <= next.precision() - next.scale();
        }
        if (TypeTraits.isIntegerOfAnyWidth(asInteger(from)) && !(to instanceof EnumType)) {
            return holdsEveryInteger(asInteger(from), asInteger(to));
        }
        return (from == SimpleType.FLOAT32 && to == SimpleType.FLOAT64)
                || (from == SimpleType.IPV4 && to == SimpleType.IPV6)
                || (from == SimpleType.BOOL && to.isInteger());
    }

    private static boolean holdsEveryTime(DataType from, DataType to) {
        if (from instanceof DateTime64Type) {
            // Nanoseconds end in the year 2262, before the other precisions do.
            return to instanceof DateTime64Type
                    && TypeTraits.scale(from) <= TypeTraits.scale(to)
                    && (TypeTraits.scale(to) < NANOSECONDS || TypeTraits.scale(from) == NANOSECONDS);
        }
        if (from instanceof DateTimeType) {
            return TypeTraits.isTime(to);
        }
        return from == SimpleType.DATE && (to == SimpleType.DATE32 || to instanceof DateTime64Type);
    }

    private static boolean holdsEveryInteger(DataType from, DataType to) {
        int bits = valueBits(from);
        if (to instanceof DecimalType decimal) {
            return BigInteger.TWO.pow(bits).toString().length() <= decimal.precision() - decimal.scale();
        }
        if (TypeTraits.isFloat(to)) {
            return bits <= (to == SimpleType.FLOAT32 ? Short.SIZE : Integer.SIZE);
        }
        return TypeTraits.isIntegerOfAnyWidth(to) && bits <= valueBits(to) && (isSigned(to) || !isSigned(from));
    }

    /** The integer type that has the same values as a Date, a DateTime or an Enum. Any other type stands for itself. */
    private static DataType asInteger(DataType type) {
        if (type instanceof EnumType enumeration) {
            return enumeration.width() == 1 ? SimpleType.INT8 : SimpleType.INT16;
        }
        return type == SimpleType.DATE ? SimpleType.UINT16 : type instanceof DateTimeType ? SimpleType.UINT32 : type;
    }

    private static int valueBits(DataType integer) {
        int bytes = integer instanceof WideIntegerType wide ? wide.width() : ((SimpleType) integer).width();
        return Byte.SIZE * bytes - (isSigned(integer) ? 1 : 0);
    }

    private static boolean isSigned(DataType integer) {
        return integer instanceof WideIntegerType wide ? wide.isSigned() : ((SimpleType) integer).isSignedInteger();
    }
}
