package io.shardgate.function.aggregate;

import io.shardgate.function.kernel.WideDecimals;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import java.util.function.UnaryOperator;

/** Removes from a type, at every depth, what makes no difference to an aggregate function. */
final class ArgumentTypes {
    private ArgumentTypes() {}

    static DataType withoutLowCardinality(DataType type) {
        return mapLeaves(type, leaf -> leaf);
    }

    /**
     * Gives one type for all those that ClickHouse counts as equal. They may differ in their time zone, in a precision
     * that needs the same width, or as Bool and UInt8 do.
     */
    static DataType storedAs(DataType type) {
        return mapLeaves(type, leaf -> {
            if (leaf instanceof DateTimeType) {
                return new DateTimeType(null);
            } else if (leaf instanceof DateTime64Type time) {
                return new DateTime64Type(time.precision(), null);
            } else if (leaf instanceof DecimalType decimal) {
                return WideDecimals.typeFor(decimal.precision(), decimal.scale());
            }
            return leaf == SimpleType.BOOL ? SimpleType.UINT8 : leaf;
        });
    }

    /** Whether a type has no aggregate's state in it, since states have no order. */
    static boolean isOrdered(DataType type) {
        return mapLeaves(type, leaf -> leaf instanceof AggregateFunctionType ? SimpleType.STRING : leaf)
                .equals(withoutLowCardinality(type));
    }

    private static DataType mapLeaves(DataType declared, UnaryOperator<DataType> change) {
        DataType type = declared.withoutLowCardinality();
        if (type instanceof NullableType nullable) {
            return new NullableType(mapLeaves(nullable.inner(), change));
        } else if (type instanceof ArrayType array) {
            return new ArrayType(mapLeaves(array.element(), change));
        } else if (type instanceof MapType map) {
            return new MapType(mapLeaves(map.key(), change), mapLeaves(map.value(), change));
        } else if (type instanceof TupleType tuple) {
            return new TupleType(
                    tuple.elements().stream()
                            .map(element -> mapLeaves(element, change))
                            .toList(),
                    tuple.names());
        }
        return change.apply(type);
    }
}
