package io.shardgate.function.aggregate.accumulator;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The accumulator of {@code uniq}. Like ClickHouse's, it counts up to 65,536 values by their hashes. Beyond that it is
 * an UltraLogLog sketch of 64 KiB, whose standard error is 0.3%. The state depends only on the set of values, and not
 * on their order or on how states were merged.
 *
 * <p>A state starts with the number of hashes as a VarUInt. The differences between the sorted hashes follow, or, if
 * the number is 0, the registers of the sketch.
 */
public final class UniqAccumulator implements Accumulator {
    private static final int MAX_HASHES = 1 << 16;
    private static final int PRECISION = 16;

    /** A hash keeps its upper 48 bits, with which two of 65,536 values collide in one set of 130,000. */
    private static final int DROPPED_BITS = 16;

    private static final Hasher64 HASH = Hashing.komihash5_0();

    private final int arguments;
    private final ByteWriter value = new ByteWriter(0);
    private final LongArrayList hashes = new LongArrayList();

    /** The hashes before this index are sorted and distinct. */
    private int distinct;

    private @Nullable UltraLogLog sketch;

    public UniqAccumulator(int arguments) {
        this.arguments = arguments;
    }

    @Override
    public void add(Column[] columns, int row) {
        value.clear();
        ValueCodec.write(columns, arguments, row, value);
        addHash(HASH.hashBytesToLong(value.array(), 0, value.size()) >>> DROPPED_BITS);
    }

    @Override
    public void merge(ByteReader state) {
        int count = state.readVarUIntUpTo(MAX_HASHES);
        long hash = 0;
        for (int i = 0; i < count; i++) {
            hash += state.readVarUInt();
            addHash(hash);
        }
        if (count == 0) {
            int start = state.consume(1 << PRECISION);
            switchToSketch().add(UltraLogLog.wrap(Arrays.copyOfRange(state.array(), start, start + (1 << PRECISION))));
        }
    }

    @Override
    public void write(ByteWriter state) {
        compact();
        state.writeVarUInt(hashes.size());
        for (int i = 0; i < hashes.size(); i++) {
            state.writeVarUInt(hashes.getLong(i) - (i == 0 ? 0 : hashes.getLong(i - 1)));
        }
        if (sketch != null) {
            state.writeRaw(sketch.getState(), 0, 1 << PRECISION);
        }
    }

    @Override
    public void appendResult(Column into) {
        compact();
        ((LongColumn) into).append(sketch == null ? hashes.size() : Math.round(sketch.getDistinctCountEstimate()));
    }

    @Override
    public boolean isEmpty() {
        return sketch == null && hashes.isEmpty();
    }

    @Override
    public void reset() {
        hashes.clear();
        distinct = 0;
        sketch = null;
    }

    @Override
    public long byteSize() {
        return (long) Long.BYTES * hashes.size() + (sketch == null ? 0 : 1 << PRECISION);
    }

    private void addHash(long hash) {
        if (sketch != null) {
            sketch.add(hash << DROPPED_BITS);
            return;
        }
        hashes.add(hash);
        if (hashes.size() > 2 * distinct + 64) {
            compact();
        }
    }

    private void compact() {
        long[] sorted = hashes.elements();
        Arrays.sort(sorted, 0, hashes.size());
        distinct = 0;
        for (int i = 0; i < hashes.size(); i++) {
            if (distinct == 0 || sorted[i] != sorted[distinct - 1]) {
                sorted[distinct++] = sorted[i];
            }
        }
        hashes.size(distinct);
        if (distinct > MAX_HASHES) {
            switchToSketch();
        }
    }

    private UltraLogLog switchToSketch() {
        UltraLogLog target = sketch == null ? UltraLogLog.create(PRECISION) : sketch;
        for (int i = 0; i < hashes.size(); i++) {
            target.add(hashes.getLong(i) << DROPPED_BITS);
        }
        hashes.clear();
        hashes.trim();
        sketch = target;
        return target;
    }
}
