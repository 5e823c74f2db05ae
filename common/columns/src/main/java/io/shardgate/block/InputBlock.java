package io.shardgate.block;

import java.util.BitSet;
import java.util.Collections;
import java.util.List;

/**
 * Rows as a producer sent them, before defaults.
 *
 * @param omitted for each column, the rows that gave no value for it. They hold their type's default.
 */
public record InputBlock(Block block, List<BitSet> omitted) {
    /** Rows that give every value. */
    public static InputBlock complete(Block block) {
        return new InputBlock(block, Collections.nCopies(block.fields().size(), new BitSet(0)));
    }
}
