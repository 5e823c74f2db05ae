package io.shardgate.function.scalar.hashing;

import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.binary.BigEndian;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.StoredBytes;
import io.shardgate.function.kernel.TypeTraits;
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
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Hashes the argument columns of one {@link VariadicHash} for one block. It hashes the bytes that ClickHouse holds in
 * memory for each value. It is not thread-safe.
 */
final class ArgumentHasher {
    /** What a NULL inside an array, a map or a tuple is hashed to. */
    static final long OF_NULL = 0xc58ad2da03d9a871L;

    private final VariadicHash function;
    private final ByteHasher hasher;
    private final byte[] scratch = new byte[16];

    ArgumentHasher(VariadicHash function) {
        this.function = function;
        hasher = function.hashers().get();
    }

    /**
     * Combines each row's hash of the earlier arguments with its hash of this column, in place. A tuple counts as its
     * elements, and a map as an array of pairs.
     *
     * @param earlier null for the first argument
     */
    private long[] add(long @Nullable [] earlier, Column column, DataType type) {
        if (type instanceof TupleType tuple) {
            return addAll(earlier, ((TupleColumn) column).children(), tuple.elements());
        }
        long[] hashes = earlier == null ? new long[column.size()] : earlier;
        IntToLongFunction hashOfRow = type.accept(new ValueHashes(column));
        for (int row = 0; row < hashes.length; row++) {
            hashes[row] =
                    earlier == null ? hashOfRow.applyAsLong(row) : combine(hashes[row], hashOfRow.applyAsLong(row));
        }
        if (type instanceof ArrayType array) {
            addElements(hashes, (ListColumn) column, List.of(array.element()));
        } else if (type instanceof MapType map) {
            addElements(hashes, (ListColumn) column, List.of(map.key(), map.value()));
        }
        return hashes;
    }

    /** There must be at least one column. */
    long[] addAll(long @Nullable [] earlier, List<Column> columns, List<DataType> types) {
        long[] hashes = add(earlier, columns.get(0), types.get(0));
        for (int i = 1; i < columns.size(); i++) {
            add(hashes, columns.get(i), types.get(i));
        }
        return hashes;
    }

    /** After its length, a list contributes the hash of each of its elements. */
    private void addElements(long[] hashes, ListColumn lists, List<DataType> children) {
        long[] elements = addAll(null, lists.children(), children);
        for (int row = 0; row < hashes.length; row++) {
            for (int element = lists.start(row); element < lists.end(row); element++) {
                hashes[row] = combine(hashes[row], elements[element]);
            }
        }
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

    /** Chooses the function from a row of the column to the hash of its value, or of its length if it is a list. */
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
            return TypeTraits.isWide(type) ? ofBytes() : ofNumberBytes(type);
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
            NullableColumn nullable = (NullableColumn) column;
            IntToLongFunction values = type.inner().accept(new ValueHashes(nullable.values()));
            long ofNull = NumericValues.wrap(OF_NULL, function.type());
            return row -> nullable.isNull(row) ? ofNull : values.applyAsLong(row);
        }

        @Override
        public IntToLongFunction visitLowCardinality(LowCardinalityType type) {
            return type.inner().accept(this);
        }

        @Override
        public IntToLongFunction visitArray(ArrayType type) {
            return ofLengths();
        }

        @Override
        public IntToLongFunction visitMap(MapType type) {
            return ofLengths();
        }

        @Override
        public IntToLongFunction visitTuple(TupleType type) {
            throw new IllegalArgumentException("A tuple is hashed as its elements");
        }

        @Override
        public IntToLongFunction visitWideInteger(WideIntegerType type) {
            return ofBytes();
        }

        @Override
        public IntToLongFunction visitJson(JsonType type) {
            throw unhashable(type, "Hash one of its paths, or its toString");
        }

        @Override
        public IntToLongFunction visitAggregateFunction(AggregateFunctionType type) {
            throw unhashable(type, "Hash its finalizeAggregation");
        }

        private ShardgateException unhashable(DataType type, String alternative) {
            return ErrorCode.NOT_IMPLEMENTED.exception("A value of " + type
                    + " cannot be hashed, because ClickHouse holds other bytes for it. " + alternative);
        }

        private IntToLongFunction ofLengths() {
            ListColumn lists = (ListColumn) column;
            return row -> intHash(lists.end(row) - lists.start(row));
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

        /** Hashes the {@link StoredBytes} of a UUID without copying the column, since UUIDs are common in sharding keys. */
        private IntToLongFunction ofUuids() {
            BytesColumn uuids = (BytesColumn) column;
            return row -> hashWords(
                    BigEndian.readLong(uuids.bytes(), uuids.start(row)),
                    BigEndian.readLong(uuids.bytes(), uuids.start(row) + Long.BYTES),
                    16);
        }

        private IntToLongFunction ofBytes() {
            BytesColumn values = (BytesColumn) column;
            return row -> hasher.hash(values.bytes(), values.start(row), values.length(row));
        }
    }
}
