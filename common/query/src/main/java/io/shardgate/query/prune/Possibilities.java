package io.shardgate.query.prune;

import it.unimi.dsi.fastutil.ints.IntList;
import java.util.BitSet;
import java.util.function.IntPredicate;

/**
 * The parts in which a condition may be true for some row, and those in which it may be false. A row for which it is
 * NULL counts for neither, so that NOT can swap the two. Either set may hold too many parts, but never too few.
 */
record Possibilities(BitSet mayBeTrue, BitSet mayBeFalse) {
    static Possibilities unknown(int parts) {
        BitSet all = new BitSet();
        all.set(0, parts);
        return new Possibilities(all, (BitSet) all.clone());
    }

    /**
     * Decides some of the parts, and leaves the others unknown.
     *
     * @param known the parts to decide. The tests are given positions in this list.
     */
    static Possibilities of(int parts, IntList known, IntPredicate mayBeTrue, IntPredicate mayBeFalse) {
        Possibilities found = unknown(parts);
        for (int row = 0; row < known.size(); row++) {
            found.mayBeTrue.set(known.getInt(row), mayBeTrue.test(row));
            found.mayBeFalse.set(known.getInt(row), mayBeFalse.test(row));
        }
        return found;
    }

    Possibilities not() {
        return new Possibilities(/* mayBeTrue= */ mayBeFalse, /* mayBeFalse= */ mayBeTrue);
    }

    Possibilities and(Possibilities other) {
        return new Possibilities(intersection(mayBeTrue, other.mayBeTrue), union(mayBeFalse, other.mayBeFalse));
    }

    Possibilities or(Possibilities other) {
        return not().and(other.not()).not();
    }

    /** Combines two findings about the same condition. */
    Possibilities narrowedBy(Possibilities other) {
        return new Possibilities(intersection(mayBeTrue, other.mayBeTrue), intersection(mayBeFalse, other.mayBeFalse));
    }

    /** Turns a finding about a condition into one about any condition that implies it. */
    Possibilities asNecessary(int parts) {
        return new Possibilities(mayBeTrue, unknown(parts).mayBeFalse);
    }

    private static BitSet intersection(BitSet a, BitSet b) {
        BitSet both = (BitSet) a.clone();
        both.and(b);
        return both;
    }

    private static BitSet union(BitSet a, BitSet b) {
        BitSet either = (BitSet) a.clone();
        either.or(b);
        return either;
    }
}
