package io.shardgate.function.scalar;

import static io.shardgate.type.SimpleType.DATE;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.UINT32;
import static io.shardgate.type.SimpleType.UINT64;

import io.shardgate.binary.BigEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.RowSelection;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.hash.MurmurHash;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.SimpleType;
import java.time.Instant;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/**
 * The clock functions and the random functions. They read only their {@link EvaluationContext}.
 *
 * <p>The way in which seeds become values must never change. A retry that reaches another release must get the same
 * values, and so the same shards, as the first attempt.
 */
final class ClockAndRandomFunctions {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private ClockAndRandomFunctions() {}

    static void register(FunctionRegistry registry) {
        registry.strict(
                "now current_timestamp", 0, 1, arguments -> now(arguments, new DateTimeType(arguments.zone(0))));
        registry.strict(
                "now64",
                0,
                2,
                arguments -> now(arguments, new DateTime64Type(arguments.constantInt(0, 3), arguments.zone(1))));
        registry.strict(
                "today curdate current_date",
                0,
                0,
                arguments -> now(arguments, DateTimeType.UTC).cast(DATE));
        registry.strict(
                "yesterday",
                0,
                0,
                arguments -> now(arguments, DateTimeType.UTC).cast(DATE).map(DATE, day -> day - 1));

        registry.raw("rand rand32", 0, 1, arguments -> random(arguments, UINT32, word -> word >>> Integer.SIZE));
        registry.raw("rand64", 0, 1, arguments -> random(arguments, UINT64, word -> word));
        registry.raw(
                "randCanonical",
                0,
                1,
                arguments ->
                        random(arguments, FLOAT64, word -> NumericValues.toBits((double) (word >>> 11) * 0x1p-53)));
        registry.raw(
                "generateUUIDv4", 0, 1, arguments -> uuid(arguments, (word, millis) -> (word & ~0xF000L) | 0x4000));
        registry.raw("generateUUIDv7", 0, 1, arguments -> {
            arguments.collector().addClock();
            return uuid(arguments, (word, millis) -> millis << 16 | 0x7000 | (word & 0xFFF));
        });
    }

    private static ExpressionNode now(FunctionArguments arguments, DataType type) {
        arguments.collector().addClock();
        long second = NumericValues.powerOfTen(TypeTraits.scale(type));
        return ExpressionNode.varying(type, rows -> {
            Instant now = rows.context().now();
            long ticks = now.getEpochSecond() * second + now.getNano() / (1_000_000_000 / second);
            return ColumnLoops.repeat(new LongColumn(new long[] {ticks}), rows.size());
        });
    }

    private static ExpressionNode random(FunctionArguments arguments, DataType type, LongUnaryOperator shape) {
        int position = arguments.collector().addRandomCall(arguments.call());
        return ExpressionNode.varying(type, rows -> {
            long[] seeds = rows.context().rowSeeds().get();
            long key = key(rows, position);
            return ColumnLoops.longs(
                    type, rows.size(), row -> shape.applyAsLong(firstWord(seeds, rows.rowInBlock(row), key)));
        });
    }

    /**
     * Builds a random UUID.
     *
     * @param firstHalf computes the UUID's first 64 bits from a random word and the time in milliseconds
     */
    private static ExpressionNode uuid(FunctionArguments arguments, LongBinaryOperator firstHalf) {
        int position = arguments.collector().addRandomCall(arguments.call());
        return ExpressionNode.varying(SimpleType.UUID, rows -> {
            long[] seeds = rows.context().rowSeeds().get();
            long key = key(rows, position);
            long millis = rows.context().now().toEpochMilli();
            BytesColumn uuids = new BytesColumn(16);
            for (int row = 0; row < rows.size(); row++) {
                long first = firstWord(seeds, rows.rowInBlock(row), key);
                long second = mix(seeds[2 * rows.rowInBlock(row) + 1] + mix(first + GOLDEN_RATIO));
                int start = uuids.beginValue(16);
                BigEndian.writeLong(uuids.bytes(), start, firstHalf.applyAsLong(first, millis));
                BigEndian.writeLong(uuids.bytes(), start + Long.BYTES, second >>> 2 | Long.MIN_VALUE);
                uuids.endValue(start + 16);
            }
            return uuids;
        });
    }

    private static long key(RowSelection rows, int position) {
        return mix(mix(rows.context().salt()) + GOLDEN_RATIO * (position + 1L));
    }

    /**
     * This word and the second word of a UUID together are a permutation of the row's two seeds, so rows with different
     * seeds get different words.
     */
    private static long firstWord(long[] seeds, int row, long key) {
        return mix(seeds[2 * row] + mix(seeds[2 * row + 1] + key));
    }

    private static long mix(long word) {
        return MurmurHash.fmix64(word);
    }
}
