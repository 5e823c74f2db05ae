package io.shardgate.node.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.RecordedBlockId;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowLimits;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class HeapDedupWindowTest {
    private static final long SECOND = 1_000_000;

    private record Held(BlockId id, long time) {}

    @Property(tries = 200, seed = "1")
    void findsWhatAListOfTheLatestIdsWould(@ForAll long seed) {
        Random random = new Random(seed);
        DedupWindowLimits limits = new DedupWindowLimits(1 + random.nextInt(40), 1 + random.nextInt(60), true);
        HeapDedupWindow window = new HeapDedupWindow();
        Deque<Held> latest = new ArrayDeque<>();
        for (long now = 0; now < 400 * SECOND; now += random.nextLong(2 * SECOND)) {
            long time = now;
            latest.removeIf(held -> held.time() < limits.oldestTime(time));
            // Hashes that share their low bits, so that the index is full of collisions.
            int number = random.nextInt(60);
            BlockId id = new BlockId("p" + number % 3, new Hash128(number, number % 5 * 15L), random.nextLong());

            Optional<BlockId> expected = latest.stream()
                    .map(Held::id)
                    .filter(held -> held.hash().equals(id.hash()))
                    .findAny();
            assertThat(window.find(id.hash(), limits.blocks(), limits, now).map(RecordedBlockId::id))
                    .isEqualTo(expected);
            assertThat(window.size(limits, now)).isEqualTo(latest.size());

            if (expected.isEmpty()) {
                window.add(id, now, limits);
                latest.addLast(new Held(id, now));
                if (latest.size() > limits.blocks()) {
                    latest.removeFirst();
                }
            } else if (random.nextInt(10) == 0) {
                window.forget(id.partition(), any -> true);
                latest.removeIf(held -> held.id().partition().equals(id.partition()));
                window = restarted(window);
            }
        }
    }

    @Example
    void reachesBackToItsOldestIdOnceItIsFull() {
        DedupWindowLimits limits = new DedupWindowLimits(2, 600, true);
        HeapDedupWindow window = new HeapDedupWindow();

        window.add(new BlockId("all", Hash128.of("a"), 0), 10 * SECOND, limits);
        assertThat(window.horizon(limits, 50 * SECOND)).hasSeconds(600);

        window.add(new BlockId("all", Hash128.of("b"), 0), 20 * SECOND, limits);
        assertThat(window.horizon(limits, 50 * SECOND)).hasSeconds(40);
    }

    private static HeapDedupWindow restarted(HeapDedupWindow window) {
        ByteWriter out = new ByteWriter();
        window.write(out);
        return HeapDedupWindow.read(new ByteReader("A window", out.toBytes()));
    }
}
