package io.shardgate.function.scalar.hashing;

import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.hash.ByteHasher;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.List;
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
        List<DataType> types =
                arguments.all().stream().map(ExpressionNode::type).toList();
        ExpressionNode.Kernel hash =
                (columns, rows) -> new LongColumn(new ArgumentHasher(this).addAll(null, columns, types));
        // A run on no rows refuses a type that cannot be hashed now, and not at the first insert.
        hash.apply(types.stream().map(DataType::newColumn).toList(), 0);
        return ExpressionNode.of(type, arguments.all(), hash);
    }
}
