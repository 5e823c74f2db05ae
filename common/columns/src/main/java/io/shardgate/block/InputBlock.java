package io.shardgate.block;

import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/**
 * A block as a producer sent it, before the columns' DEFAULT expressions are applied.
 *
 * @param omitted for each column, the rows that gave no value for it. Those rows hold the type's default value.
 */
public record InputBlock(Block block, List<BitSet> omitted) {
    /** Wraps a block in which no value is omitted. */
    public static InputBlock complete(Block block) {
        return new InputBlock(block, Collections.nCopies(block.fields().size(), new BitSet(0)));
    }
}
