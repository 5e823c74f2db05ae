package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;

/**
 * The numbers of one source that need no further decision: those applied, and those that the source has given up.
 * The gaps between them were refused, and are decided again when they come again. Immutable.
 */
public final class AppliedSequences {
    public static final AppliedSequences NONE = new AppliedSequences(new long[0]);

    /** Each range's first number and the one after its last, in rising order. */
    private final long[] bounds;

    private AppliedSequences(long[] bounds) {
        this.bounds = bounds;
    }

    public boolean contains(long number) {
        return boundsUpTo(number) % 2 == 1;
    }

    public int ranges() {
        return bounds.length / 2;
    }

    /** This mark with the numbers {@code [from, to)} too. */
    public AppliedSequences with(long from, long to) {
        if (from >= to) {
            return this;
        }
        // An odd count of bounds before a number means that a range holds or touches it, and has the bound already.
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

    static AppliedSequences read(ByteReader in) {
        long[] bounds = new long[2 * in.readVarUIntUpTo(in.remaining())];
        for (int i = 0; i < bounds.length; i++) {
            bounds[i] = (i == 0 ? 0 : bounds[i - 1]) + in.readVarUInt();
        }
        return new AppliedSequences(bounds);
    }

    void write(ByteWriter out) {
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
