package io.shardgate.gateway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.gateway.queue.log.FsyncScheduler;
import io.shardgate.gateway.queue.log.SharedJournal;
import io.shardgate.io.DurableFiles;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedJournalTest {
    private static final int QUEUES = 3;
    private static final int ROUNDS = 20;

    @TempDir
    Path root;

    @TempDir
    Path afterPowerFailure;

    @AutoClose
    private final ThreadPoolScheduler threads = new ThreadPoolScheduler("test");

    @Test
    void restoresWhatNoSegmentHadSynced() throws IOException {
        Map<Path, byte[]> acknowledged = insertAndLosePower();

        SharedJournal.replayAll(afterPowerFailure);

        assertThat(segmentsIn(afterPowerFailure)).usingRecursiveComparison().isEqualTo(acknowledged);
        assertThat(journalsIn(afterPowerFailure)).isEmpty();
    }

    @Test
    void aDamagedEntryCostsNoOther() throws IOException {
        Map<Path, byte[]> acknowledged = insertAndLosePower();
        Path journal = journalsIn(afterPowerFailure).get(0);
        byte[] bytes = Files.readAllBytes(journal);
        bytes[bytes.length / 2] ^= 1;
        Files.write(journal, bytes);

        SharedJournal.replayAll(afterPowerFailure);

        int whole = 0;
        for (int shard = 1; shard <= QUEUES; shard++) {
            try (FsyncScheduler fsyncs = new FsyncScheduler(afterPowerFailure, 1 << 20, threads);
                    ShardQueue queue = open(afterPowerFailure, shard, fsyncs)) {
                whole += QueueFixtures.drain(queue).size();
            }
        }
        assertThat(acknowledged).hasSize(QUEUES);
        assertThat(whole).isEqualTo(QUEUES * ROUNDS - 1);
    }

    @Test
    void bringsBackNoSegmentThatWasDelivered() throws IOException {
        Path delivered = afterPowerFailure.resolve(
                insertAndLosePower().keySet().iterator().next());
        Files.delete(delivered);

        SharedJournal.replayAll(afterPowerFailure);

        assertThat(delivered).doesNotExist();
    }

    @Test
    void startsOverAtItsSizeAndIsGoneAfterACleanStop() throws IOException {
        int journalBytes = 2000;
        FsyncScheduler fsyncs = new FsyncScheduler(root, journalBytes, threads);
        try (ShardQueue queue = open(root, 1, fsyncs)) {
            for (int i = 0; i < 200; i++) {
                insert(List.of(queue), i);
            }
            assertThat(Files.size(journalsIn(root).get(0))).isBetween((long) journalBytes, 2L * journalBytes);
            assertThat(QueueFixtures.drain(queue)).hasSize(200);

            fsyncs.close();
        }
        assertThat(journalsIn(root)).isEmpty();
    }

    @Test
    void recordsAreSentWhetherOrNotTheirFileHasThemYet() throws IOException {
        FsyncScheduler fsyncs = new FsyncScheduler(root, 1 << 20, threads);
        try (ShardQueue queue = open(root, 1, fsyncs)) {
            long sent = 0;
            for (int id = 1; id <= 400; id++) {
                insert(List.of(queue), id);
                if (id % 7 == 0 || id == 400) {
                    sent += QueueFixtures.drain(queue).size();
                    assertThat(sent).isEqualTo(id);
                }
            }

            long inFile = segmentsIn(root).values().iterator().next().length;
            assertThat(inFile).isBetween(40_000L, queue.segments().endByte() - 1);
            assertThat(queue.brokenCount().files()).isZero();
            fsyncs.close();
        }
    }

    /** Leaves the journal, and each segment as it was at its only fsync. Returns the segments as they should be. */
    private Map<Path, byte[]> insertAndLosePower() throws IOException {
        List<ShardQueue> queues = new ArrayList<>();
        try (FsyncScheduler fsyncs = new FsyncScheduler(root, 1 << 20, threads)) {
            for (int shard = 1; shard <= QUEUES; shard++) {
                queues.add(open(root, shard, fsyncs));
            }
            insert(queues, 0);
            for (Map.Entry<Path, byte[]> synced : segmentsIn(root).entrySet()) {
                Path file = afterPowerFailure.resolve(synced.getKey());
                Files.createDirectories(file.getParent());
                Files.write(file, synced.getValue());
            }
            for (int round = 1; round < ROUNDS; round++) {
                insert(queues, round);
            }
            Path journal = journalsIn(root).get(0);
            Files.copy(journal, afterPowerFailure.resolve(journal.getFileName()));
        }
        for (ShardQueue queue : queues) {
            queue.close();
        }
        return segmentsIn(root);
    }

    private static ShardQueue open(Path root, int shard, FsyncScheduler fsyncs) throws IOException {
        QueueKey key = new QueueKey(new TableName("db", "t"), QueueFixtures.TABLE, shard, 0);
        return new ShardQueue(key, Files.createDirectories(key.folderIn(root)), fsyncs, synced -> {});
    }

    private static void insert(List<ShardQueue> queues, int id) throws IOException {
        for (ShardQueue queue : queues) {
            queue.append(QueueFixtures.of(id, new long[] {id}), Instant.EPOCH);
        }
        queues.stream().map(ShardQueue::requestFsync).toList().forEach(Deadline.NEVER::await);
    }

    private static Map<Path, byte[]> segmentsIn(Path root) throws IOException {
        Map<Path, byte[]> segments = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".log")).toList()) {
                segments.put(root.relativize(file), Files.readAllBytes(file));
            }
        }
        return segments;
    }

    private static List<Path> journalsIn(Path root) throws IOException {
        return DurableFiles.list(root).stream()
                .filter(file -> file.toString().endsWith(".journal"))
                .toList();
    }
}
