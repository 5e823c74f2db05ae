package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;

/**
 * The sequence numbers of one source that a shard needs no more: those that it has applied, and those that the source
 * will never send again. The docs call this the source's <i>mark</i>. It is how a shard recognises a piece that is sent
 * twice. The gaps between its ranges are refused pieces, which are decided anew if they come again. It is immutable.
 */
public final class AppliedSequences {
    public static final AppliedSequences NONE = new AppliedSequences(new long[0]);

    /** The ranges in rising order, each as its first number followed by the number after its last. */
    private final long[] bounds;

    private AppliedSequences(long[] bounds) {
        this.bounds = bounds;
    }

    public boolean contains(long number) {
        return boundsUpTo(number) % 2 == 1;
    }

    /** Returns the number after the highest, or 0 if there is none. */
    public long end() {
        return bounds.length == 0 ? 0 : bounds[bounds.length - 1];
    }

    public int ranges() {
        return bounds.length / 2;
    }

    /** Returns these numbers together with {@code [from, to)}. */
    public AppliedSequences with(long from, long to) {
        if (from >= to) {
            return this;
        }
        // If an odd count of bounds lies before an end of the new range, an existing range contains or touches that end
        // and already supplies the bound.
        int before = boundsUpTo(from - 1);
        int through = boundsUpTo(to);
        LongArrayList joined = new LongArrayList(bounds, 0, before);
        if (before % 2 == 0) {
            joined.add(from);
        }
        if (through % 2 == 0) {
            joined.add(to);
        }
        joined.addElements(joined.size(), bounds, through, bounds.length - through);
        return new AppliedSequences(joined.toLongArray());
    }

    public static AppliedSequences read(ByteReader in) {
        long[] bounds = new long[2 * in.readVarUIntUpTo(in.remaining())];
        for (int i = 0; i < bounds.length; i++) {
            bounds[i] = (i == 0 ? 0 : bounds[i - 1]) + in.readVarUInt();
        }
        return new AppliedSequences(bounds);
    }

    public void write(ByteWriter out) {
        out.writeVarUInt(ranges());
        for (int i = 0; i < bounds.length; i++) {
            out.writeVarUInt(bounds[i] - (i == 0 ? 0 : bounds[i - 1]));
        }
    }

    private int boundsUpTo(long number) {
        int found = Arrays.binarySearch(bounds, number);
        return found >= 0 ? found + 1 : -found - 1;
    }
}
