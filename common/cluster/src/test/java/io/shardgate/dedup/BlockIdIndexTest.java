package io.shardgate.dedup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.store.RocksDbStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BlockIdIndexTest {
    private static final DedupWindowKey WINDOW = new DedupWindowKey(new UUID(1, 2), DedupWindowKind.MAIN);

    @TempDir
    Path folder;

    private RocksDbStore store;
    private BlockIdIndex index;

    @BeforeEach
    void open() {
        store = new RocksDbStore(folder);
        index = new BlockIdIndex(store, 'T');
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void findsItsIdsByHashAndByTimeAfterARestart() {
        index.append(WINDOW, chunks(0, 10, 0, 600));
        index.append(WINDOW, chunks(600, 20, 600, 700));
        close();
        open();

        assertThat(index.find(WINDOW, hashOf(599), 0)).contains(new RecordedBlockId(599, 10, idOf(599)));
        assertThat(index.find(WINDOW, hashOf(599), 600)).isEmpty();
        assertThat(index.find(WINDOW, hashOf(700), 0)).isEmpty();
        assertThat(LongStream.of(10, 11, 21).map(time -> index.firstSince(WINDOW, 5, 700, time)))
                .containsExactly(5L, 600L, 700L);
    }

    @Test
    void keepsWindowsAndIndexesApart() {
        DedupWindowKey other = new DedupWindowKey(WINDOW.table(), DedupWindowKind.ASYNC);
        index.append(WINDOW, chunks(0, 1, 0, 1));
        index.append(other, chunks(0, 1, 1, 2));
        new BlockIdIndex(store, 'U').append(WINDOW, chunks(0, 1, 2, 3));
        assertThat(index.windows()).containsExactlyInAnyOrder(WINDOW, other);

        index.drop(WINDOW);

        assertThat(index.windows()).containsExactly(other);
        assertThat(numberOf(0)).isEmpty();
        assertThat(numberOf(2)).isEmpty();
        assertThat(new BlockIdIndex(store, 'U').find(WINDOW, hashOf(2), 0)).isPresent();
    }

    @Test
    void aReplayChangesNothingAndAnotherHistoryReplacesTheRest() {
        index.append(WINDOW, chunks(0, 1, 0, 5));
        index.append(WINDOW, chunks(5, 2, 5, 10));
        index.append(WINDOW, chunks(0, 1, 0, 5));
        assertThat(index.firstMissing(WINDOW, 0)).isEqualTo(10);

        index.append(WINDOW, chunks(5, 3, 20, 22));

        assertThat(index.firstMissing(WINDOW, 0)).isEqualTo(7);
        assertThat(numberOf(5)).as("its number now belongs to another ID").isEmpty();
        assertThat(numberOf(9)).isEmpty();
        assertThat(numberOf(21)).contains(6L);
    }

    @Test
    void fillsAGapWithoutHidingALaterIdOfTheSameHash() {
        index.append(WINDOW, chunks(0, 1, 0, 2));
        index.append(WINDOW, chunks(4, 3, 3, 5));
        assertThat(index.firstMissing(WINDOW, 0)).isEqualTo(2);
        assertThat(index.afterLastGap(WINDOW, 0, 6)).isEqualTo(4);
        assertThat(index.afterLastGap(WINDOW, 0, 7)).isEqualTo(7);

        index.backfill(WINDOW, chunks(2, 2, 2, 4).get(0));

        assertThat(index.firstMissing(WINDOW, 0)).isEqualTo(6);
        assertThat(numberOf(2)).contains(2L);
        assertThat(numberOf(3)).contains(4L);
    }

    @Test
    void sweepsTheDeadOffTheDiskButNotOneThatWasRecordedAgain() {
        index.append(WINDOW, chunks(0, 1, 0, 5000));
        index.append(WINDOW, chunks(5000, 2, 5000, 5010));
        assertThat(index.sweep(WINDOW, 1000, 4010))
                .as("too few to be worth a walk")
                .isFalse();
        assertThat(numberOf(0)).isPresent();

        assertThat(index.sweep(WINDOW, 5000, 10)).isTrue();
        index.append(WINDOW, chunks(5010, 3, 0, 100));
        await().pollInSameThread().until(() -> !index.sweep(WINDOW, 5000, 110));

        List<byte[]> keys = new ArrayList<>();
        store.scan(new byte[] {'T'}, new byte[] {'U'}, (key, value) -> keys.add(key));
        assertThat(keys).as("110 hashes, two chunks and the end").hasSize(113);
        assertThat(IntStream.range(0, 100)).allMatch(id -> numberOf(id).equals(Optional.of(5010L + id)));
        assertThat(index.firstMissing(WINDOW, 5000)).isEqualTo(5110);
    }

    private Optional<Long> numberOf(int id) {
        return index.find(WINDOW, hashOf(id), 0).map(RecordedBlockId::number);
    }

    private static List<BlockIdChunk> chunks(long first, long time, int fromId, int toId) {
        return BlockIdChunk.split(
                first,
                time,
                IntStream.range(fromId, toId).mapToObj(BlockIdIndexTest::idOf).toList());
    }

    private static BlockId idOf(int id) {
        return new BlockId("p" + id % 3, hashOf(id), id);
    }

    private static Hash128 hashOf(int id) {
        return Hash128.of("block").combine(id);
    }
}
