package io.shardgate.insert.blockid;

import io.shardgate.block.ColumnInterleaver;
import io.shardgate.block.InputBlock;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.Widenings;
import io.shardgate.type.DataType;
import io.shardgate.type.EnumType;
import io.shardgate.type.SimpleType;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * One column of a block as a producer sent it, on its way back to the types that the column had before.
 *
 * @param present the values that are neither omitted nor NULL, of a type without Nullable and LowCardinality
 */
record SentValues(Column present, DataType type, BitSet omitted, BitSet nulls) {
    /** Most blocks that no earlier type holds show that in their first rows. */
    private static final int SAMPLE_ROWS = 16;

    static SentValues of(InputBlock input, int position) {
        Column values = input.block().column(position);
        BitSet omitted = input.omitted().get(position);
        BitSet nulls = new BitSet(0);
        if (values instanceof NullableColumn nullable) {
            nulls.or(nullable.nulls());
            nulls.andNot(omitted);
            values = nullable.values();
        }
        BitSet absent = union(omitted, nulls);
        if (!absent.isEmpty()) {
            int[] rows = ColumnInterleaver.complement(absent, values.size());
            values = values.gather(rows, 0, rows.length);
        }
        return new SentValues(
                values, input.block().fields().get(position).type().baseType(), omitted, nulls);
    }

    /** Whether the two types give equal input the same bits, so that a hash needs no cast. */
    static boolean hashAlike(DataType one, DataType other) {
        DataType from = one.baseType();
        DataType to = other.baseType();
        return (from.isInteger() && to.isInteger())
                || (from instanceof EnumType && to instanceof EnumType)
                || Widenings.keepsRepresentation(to, from);
    }

    /** A column that is not Nullable takes a NULL for an omitted value. */
    SentValues withNullsOmitted() {
        return new SentValues(present, type, union(omitted, nulls), new BitSet(0));
    }

    /**
     * The values as an earlier type would have read them, unless it refuses one.
     *
     * @param mustBeExact whether to give up if that loses anything, so that other values never get the same result
     */
    Optional<SentValues> as(DataType earlier, boolean mustBeExact) {
        if (hashAlike(type, earlier)) {
            return Optional.of(this);
        }
        int[] sample = IntStream.range(0, Math.min(SAMPLE_ROWS, present.size())).toArray();
        return cast(present.gather(sample, 0, sample.length), earlier.baseType(), mustBeExact)
                .flatMap(fits -> cast(present, earlier.baseType(), mustBeExact))
                .map(values -> new SentValues(values, earlier.baseType(), omitted, nulls));
    }

    /** The column with a value in every row. */
    Column toColumn(boolean isNullable) {
        BitSet absent = union(omitted, nulls);
        Column values = absent.isEmpty()
                ? present
                : ColumnInterleaver.interleave(
                        type, absent, DefaultValueFiller.ofType(type, absent.cardinality()), present);
        return isNullable ? new NullableColumn(values, absent) : values;
    }

    private Optional<Column> cast(Column values, DataType earlier, boolean mustBeExact) {
        try {
            Column cast = InsertCast.cast(values, type, earlier);
            return !mustBeExact || hashOf(castBack(cast, earlier)).equals(hashOf(values))
                    ? Optional.of(cast)
                    : Optional.empty();
        } catch (ShardgateException misfit) {
            return Optional.empty();
        }
    }

    /** The text 0.1 is another number as a Float32 than as a Float64, so floats are compared by their text. */
    private Column castBack(Column values, DataType earlier) {
        return TypeTraits.isFloat(earlier) && TypeTraits.isFloat(type)
                ? InsertCast.cast(InsertCast.cast(values, earlier, SimpleType.STRING), SimpleType.STRING, type)
                : InsertCast.cast(values, earlier, type);
    }

    private static Hash128 hashOf(Column values) {
        return RowHashes.of(List.of(values), values.size()).orderedDigest();
    }

    private static BitSet union(BitSet one, BitSet other) {
        BitSet both = (BitSet) one.clone();
        both.or(other);
        return both;
    }
}
