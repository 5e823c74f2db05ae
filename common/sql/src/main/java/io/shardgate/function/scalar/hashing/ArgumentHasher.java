package io.shardgate.function.scalar.hashing;

import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.binary.BigEndian;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.WideDecimals;
import io.shardgate.function.scalar.hashing.VariadicHash.Style;
import io.shardgate.hash.ByteHasher;
import io.shardgate.hash.CityHash;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.TypeVisitor;
import io.shardgate.type.WideIntegerType;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the argument columns of one {@link VariadicHash} for one block. It hashes the bytes that ClickHouse holds in
 * memory for each value. It is not thread-safe.
 */
final class ArgumentHasher {
    private final VariadicHash function;
    private final ByteHasher hasher;
    private final byte[] scratch = new byte[16];

    ArgumentHasher(VariadicHash function) {
        this.function = function;
        hasher = function.hashers().get();
    }

    /**
     * Combines each row's hash of the earlier arguments with its hash of this column, in place. An array contributes
     * its length and then each of its elements.
     *
     * @param earlier null for the first argument
     */
    long[] add(long @Nullable [] earlier, Column column, DataType type) {
        long[] hashes = earlier == null ? new long[column.size()] : earlier;
        IntToLongFunction hashOfRow = type.accept(new ValueHashes(column));
        for (int row = 0; row < hashes.length; row++) {
            hashes[row] =
                    earlier == null ? hashOfRow.applyAsLong(row) : combine(hashes[row], hashOfRow.applyAsLong(row));
        }
        if (type instanceof ArrayType array) {
            ListColumn arrays = (ListColumn) column;
            long[] elements = add(null, arrays.child(0), array.element());
            for (int row = 0; row < hashes.length; row++) {
                for (int element = arrays.start(row); element < arrays.end(row); element++) {
                    hashes[row] = combine(hashes[row], elements[element]);
                }
            }
        }
        return hashes;
    }

    private long combine(long first, long second) {
        return switch (function.style()) {
            case CITY, FOLDED -> CityHash.hash128To64(first, second);
            case FARM -> CityHash.farmFingerprint(first, second);
            case REHASHED -> hashWords(first, second, 16);
            case XORED -> intHash(first) ^ second;
        };
    }

    private long intHash(long value) {
        return function.type() == UINT64 ? HashFunctions.intHash64(value) : HashFunctions.intHash32(value);
    }

    /** Hashes the first {@code length} bytes of two little-endian words. */
    private long hashWords(long first, long second, int length) {
        LittleEndian.writeLong(scratch, 0, first);
        LittleEndian.writeLong(scratch, Long.BYTES, second);
        return hasher.hash(scratch, 0, length);
    }

    /** Chooses the function from a row of the column to the hash of its value, or of its length if it is an array. */
    private final class ValueHashes implements TypeVisitor<IntToLongFunction> {
        private final Column column;

        ValueHashes(Column column) {
            this.column = column;
        }

        @Override
        public IntToLongFunction visitSimple(SimpleType type) {
            return switch (type) {
                case UINT8,
                        UINT16,
                        UINT32,
                        UINT64,
                        INT8,
                        INT16,
                        INT32,
                        INT64,
                        FLOAT32,
                        FLOAT64,
                        BOOL,
                        DATE,
                        DATE32,
                        IPV4 -> ofPlainNumbers(type);
                case STRING, IPV6 -> ofBytes();
                case UUID -> ofUuids();
                case NOTHING -> ofNumberBytes(UINT8);
            };
        }

        @Override
        public IntToLongFunction visitDateTime(DateTimeType type) {
            return ofPlainNumbers(type);
        }

        @Override
        public IntToLongFunction visitDateTime64(DateTime64Type type) {
            return ofNumberBytes(type);
        }

        @Override
        public IntToLongFunction visitDecimal(DecimalType type) {
            return WideDecimals.isWide(type) ? ofBytes() : ofNumberBytes(type);
        }

        @Override
        public IntToLongFunction visitEnum(EnumType type) {
            return ofPlainNumbers(type);
        }

        @Override
        public IntToLongFunction visitFixedString(FixedStringType type) {
            return ofBytes();
        }

        @Override
        public IntToLongFunction visitNullable(NullableType type) {
            throw new IllegalArgumentException(type + " cannot be hashed");
        }

        @Override
        public IntToLongFunction visitLowCardinality(LowCardinalityType type) {
            return type.inner().accept(this);
        }

        @Override
        public IntToLongFunction visitArray(ArrayType type) {
            ListColumn arrays = (ListColumn) column;
            return row -> intHash(arrays.end(row) - arrays.start(row));
        }

        @Override
        public IntToLongFunction visitMap(MapType type) {
            throw new IllegalArgumentException(type + " cannot be hashed");
        }

        @Override
        public IntToLongFunction visitTuple(TupleType type) {
            throw new UnsupportedOperationException("PENDING");
        }

        @Override
        public IntToLongFunction visitWideInteger(WideIntegerType type) {
            throw new UnsupportedOperationException("PENDING");
        }

        @Override
        public IntToLongFunction visitJson(JsonType type) {
            throw new UnsupportedOperationException("PENDING");
        }

        @Override
        public IntToLongFunction visitAggregateFunction(AggregateFunctionType type) {
            throw new UnsupportedOperationException("PENDING");
        }

        /** Hashes the types that ClickHouse stores as integers or floats, as opposed to decimals. */
        private IntToLongFunction ofPlainNumbers(DataType type) {
            if (function.style() != Style.CITY && function.style() != Style.FARM) {
                return ofNumberBytes(type);
            }
            long[] numbers = ((LongColumn) column).values();
            LongUnaryOperator stored = NumericValues.storedBits(type);
            return row -> intHash(stored.applyAsLong(numbers[row]));
        }

        private IntToLongFunction ofNumberBytes(DataType type) {
            long[] numbers = ((LongColumn) column).values();
            LongUnaryOperator stored = NumericValues.storedBits(type);
            int width = NumericValues.width(type);
            return row -> hashWords(stored.applyAsLong(numbers[row]), 0, width);
        }

        private IntToLongFunction ofBytes() {
            BytesColumn values = (BytesColumn) column;
            return row -> hasher.hash(values.bytes(), values.start(row), values.length(row));
        }

        /** ClickHouse holds a UUID as two little-endian words, while the column has its bytes in the printed order. */
        private IntToLongFunction ofUuids() {
            BytesColumn uuids = (BytesColumn) column;
            return row -> hashWords(
                    BigEndian.readLong(uuids.bytes(), uuids.start(row)),
                    BigEndian.readLong(uuids.bytes(), uuids.start(row) + Long.BYTES),
                    16);
        }
    }
}
