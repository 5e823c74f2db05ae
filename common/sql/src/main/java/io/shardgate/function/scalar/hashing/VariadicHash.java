package io.shardgate.function.scalar.hashing;

import static java.util.Objects.requireNonNull;

import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.hash.ByteHasher;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import java.util.function.Supplier;

/**
 * A hash function of any number of arguments, such as {@code cityHash64}. As in ClickHouse, each argument is hashed by
 * itself, and the hashes are combined from left to right.
 *
 * @param hashers makes a hasher that only one thread will use
 */
record VariadicHash(SimpleType type, Supplier<ByteHasher> hashers, Style style) {
    private static final long OF_NO_ARGUMENTS = 0xe28dbde7fe22e41cL;

    /** How a function hashes numbers, and how it combines two hashes. */
    enum Style {
        /** Hashes integers and floats with intHash64, and combines with CityHash's Hash128to64. */
        CITY,
        /** Hashes integers and floats with intHash64, and combines with FarmHash's Fingerprint. */
        FARM,
        /** Hashes the bytes of numbers, and combines with CityHash's Hash128to64. */
        FOLDED,
        /** Hashes the bytes of numbers, and combines by hashing the 16 bytes of both hashes. */
        REHASHED,
        /** Hashes the bytes of numbers, and combines by XORing the second hash with the intHash of the first. */
        XORED
    }

    ExpressionNode bind(FunctionArguments arguments) {
        if (arguments.size() == 0) {
            return ExpressionNode.constant(type, NumericValues.wrap(OF_NO_ARGUMENTS, type));
        }
        for (int i = 0; i < arguments.size(); i++) {
            arguments.require(i, VariadicHash::isHashable, "a value without maps or Nullable elements");
        }
        return ExpressionNode.of(type, arguments.all(), (columns, rows) -> {
            ArgumentHasher hasher = new ArgumentHasher(this);
            long[] hashes = null;
            for (int i = 0; i < columns.size(); i++) {
                hashes = hasher.add(hashes, columns.get(i), arguments.type(i));
            }
            return new LongColumn(requireNonNull(hashes));
        });
    }

    private static boolean isHashable(DataType type) {
        return type instanceof ArrayType array
                ? isHashable(array.element())
                : !(type instanceof MapType) && !type.isNullable();
    }
}
