package io.shardgate.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class AppliedSequencesTest {
    @Property(tries = 300, seed = "1")
    void holdsExactlyTheNumbersThatWereAddedInAsFewRangesAsPossible(@ForAll long seed) {
        Random random = new Random(seed);
        BitSet expected = new BitSet();
        AppliedSequences applied = AppliedSequences.NONE;
        for (int i = 0; i < 15; i++) {
            int from = random.nextInt(60);
            int to = from + random.nextInt(6);
            expected.set(from, to);
            applied = applied.with(from, to);
        }
        ByteWriter out = new ByteWriter();
        applied.write(out);
        AppliedSequences stored = AppliedSequences.read(new ByteReader("A mark", out.toBytes()));

        assertThat(IntStream.range(0, 70).filter(stored::contains))
                .isEqualTo(expected.stream().boxed().toList());
        assertThat(stored.ranges())
                .isEqualTo(expected.stream()
                        .filter(number -> !expected.get(number + 1))
                        .count());
    }
}
