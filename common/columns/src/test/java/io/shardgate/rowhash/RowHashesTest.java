package io.shardgate.rowhash;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Block IDs are made of these hashes and are stored, so a change here would let a retry through after an upgrade. */
class RowHashesTest {
    private static final LongColumn NUMBERS = new LongColumn(new long[] {1, -2});
    private static final BytesColumn STRINGS = new BytesColumn(0, new byte[] {'a', -1, 0}, new int[] {0, 1, 3});

    @Test
    void theHashesOfTheFirstReleaseAreUnchanged() {
        Column nullable = new NullableColumn(NUMBERS, BitSet.valueOf(new long[] {2}));
        Column maps = new ListColumn(List.of(STRINGS, nullable), new int[] {0, 0, 2});

        assertThat(digestOf(NUMBERS, STRINGS, nullable, maps)).isEqualTo("78dfde58a4bd6fbc7e05f3d2443bbb1f");
    }

    @Test
    void theHashOfATupleIsFixed() {
        Column tuples = new TupleColumn(List.of(NUMBERS, STRINGS));

        assertThat(digestOf(tuples, new ListColumn(List.of(tuples), new int[] {0, 0, 2})))
                .isEqualTo("d61697ddeb5238fa649c2ba4b8f778bf");
    }

    private static String digestOf(Column... columns) {
        return RowHashes.of(List.of(columns), 2).orderedDigest().toString();
    }
}
