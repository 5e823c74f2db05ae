package io.shardgate.function.scalar.hashing;

import static io.shardgate.type.SimpleType.UINT64;
import static java.util.Objects.requireNonNull;

import io.shardgate.binary.BigEndian;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.hash.ByteHasher;
import io.shardgate.hash.CityHash;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How ClickHouse applies a hash of bytes to any number of arguments of any type: each is hashed as it lies in its memory,
 * and the results are chained from the left.
 *
 * @param hashers makes a hasher for one thread's use
 */
record VariadicHash(SimpleType type, Supplier<ByteHasher> hashers, Style style) {
    private static final long OF_NO_ARGUMENTS = 0xe28dbde7fe22e41cL;

    enum Style {
        /** Plain numbers go through intHash64 instead, and results are chained by CityHash's fold. */
        CITY,
        /** As CITY, but results are chained by FarmHash's fingerprint. */
        FARM,
        /** Results are chained by CityHash's fold. */
        FOLDED,
        /** Results are chained by hashing the two of them. */
        REHASHED,
        /** Results are chained by an intHash of the first, XORed with the second. */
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
            Run run = new Run(this);
            long[] hashes = null;
            for (int i = 0; i < columns.size(); i++) {
                hashes = run.chain(hashes, columns.get(i), arguments.type(i));
            }
            return new LongColumn(requireNonNull(hashes));
        });
    }

    private static boolean isHashable(DataType type) {
        return type instanceof ArrayType array
                ? isHashable(array.element())
                : !(type instanceof MapType) && !type.isNullable();
    }

    /** The hashing of one block. */
    private static final class Run {
        private final VariadicHash function;
        private final ByteHasher hasher;
        private final byte[] scratch = new byte[16];

        Run(VariadicHash function) {
            this.function = function;
            hasher = function.hashers().get();
        }

        /** Chains the column's hashes onto the earlier ones, in place, if there are any. */
        long[] chain(long @Nullable [] earlier, Column column, DataType type) {
            long[] hashes = earlier == null ? new long[column.size()] : earlier;
            IntToLongFunction values = values(column, type);
            for (int row = 0; row < hashes.length; row++) {
                hashes[row] = earlier == null ? values.applyAsLong(row) : combine(hashes[row], values.applyAsLong(row));
            }
            if (column instanceof ListColumn arrays) {
                long[] elements = chain(
                        null, arrays.child(0), ((ArrayType) type).element().withoutLowCardinality());
                for (int row = 0; row < hashes.length; row++) {
                    for (int element = arrays.start(row); element < arrays.end(row); element++) {
                        hashes[row] = combine(hashes[row], elements[element]);
                    }
                }
            }
            return hashes;
        }

        /** For an array, the hash of its length. */
        private IntToLongFunction values(Column column, DataType type) {
            if (column instanceof ListColumn arrays) {
                return row -> intHash(arrays.end(row) - arrays.start(row));
            }
            if (column instanceof BytesColumn bytes) {
                return type == SimpleType.UUID
                        ? row -> words(
                                BigEndian.readLong(bytes.bytes(), bytes.start(row)),
                                BigEndian.readLong(bytes.bytes(), bytes.start(row) + 8),
                                16)
                        : row -> hasher.hash(bytes.bytes(), bytes.start(row), bytes.length(row));
            }
            long[] numbers = ((LongColumn) column).values();
            int width = NumericValues.width(type);
            boolean hashesIntegers = function.style() == Style.CITY || function.style() == Style.FARM;
            return hashesIntegers && (TypeTraits.isIntegral(type) || TypeTraits.isFloat(type))
                    ? row -> intHash(NumericValues.storedBits(numbers[row], type))
                    : row -> words(NumericValues.storedBits(numbers[row], type), 0, width);
        }

        private long combine(long first, long second) {
            return switch (function.style()) {
                case CITY, FOLDED -> CityHash.hash128To64(first, second);
                case FARM -> CityHash.farmFingerprint(first, second);
                case REHASHED -> words(first, second, 16);
                case XORED -> intHash(first) ^ second;
            };
        }

        private long intHash(long value) {
            return function.type() == UINT64 ? HashFunctions.intHash64(value) : HashFunctions.intHash32(value);
        }

        private long words(long first, long second, int length) {
            LittleEndian.writeLong(scratch, 0, first);
            LittleEndian.writeLong(scratch, Long.BYTES, second);
            return hasher.hash(scratch, 0, length);
        }
    }
}
