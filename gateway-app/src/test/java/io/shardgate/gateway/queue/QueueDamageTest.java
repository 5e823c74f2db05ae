package io.shardgate.gateway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.gateway.queue.log.FsyncScheduler;
import io.shardgate.gateway.queue.log.QueueRecord;
import io.shardgate.io.DurableFiles;
import io.shardgate.protocol.PackedPiece;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class QueueDamageTest {
    private static final QueueKey KEY = new QueueKey(new TableName("db", "t"), QueueFixtures.TABLE, 1, 0);
    private static final int RECORDS = 12;

    @Property(tries = 150, seed = "1")
    void damageCostsTheRecordsThatItTouchesAndNoOthers(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Path folder = Files.createTempDirectory(Path.of("target"), "queue");
        try (ThreadPoolScheduler threads = new ThreadPoolScheduler("test");
                FsyncScheduler fsyncs = new FsyncScheduler(folder, 1 << 20, threads)) {
            List<Integer> ends = fill(new ShardQueue(KEY, folder, fsyncs, queue -> {}), random);
            Path segment = DurableFiles.list(folder).get(0);
            byte[] sound = Files.readAllBytes(segment);
            byte[] damaged = damage(sound, random);
            Files.write(segment, damaged);
            List<Long> untouched = LongStream.rangeClosed(1, RECORDS)
                    .filter(number -> isIntact(sound, damaged, ends.get((int) number - 1), ends.get((int) number)))
                    .boxed()
                    .toList();

            try (ShardQueue queue = new ShardQueue(KEY, folder, fsyncs, synced -> {})) {
                assertThat(QueueFixtures.drain(queue)).isEqualTo(untouched);
                assertThat(queue.brokenCount().bytes())
                        .as("every other byte is kept")
                        .isEqualTo(damaged.length
                                - untouched.stream()
                                        .mapToInt(
                                                number -> ends.get(number.intValue()) - ends.get(number.intValue() - 1))
                                        .sum());
            }
        } finally {
            DurableFiles.deleteTree(folder);
        }
    }

    /** Where each record ends, after a 0. */
    private static List<Integer> fill(ShardQueue queue, Random random) throws IOException {
        List<Integer> ends = new ArrayList<>(List.of(0));
        try (queue) {
            for (int i = 0; i < RECORDS; i++) {
                PackedPiece piece =
                        QueueFixtures.of(i, random.longs(random.nextInt(30)).toArray());
                queue.append(piece, Instant.EPOCH);
                ends.add(ends.get(i) + QueueRecord.HEADER_BYTES + piece.bytes().length);
            }
            Deadline.NEVER.await(queue.requestFsync());
        }
        return ends;
    }

    private static byte[] damage(byte[] sound, Random random) {
        byte[] bytes = sound.clone();
        for (int edits = random.nextInt(4); edits > 0; edits--) {
            int at = random.nextInt(bytes.length);
            if (random.nextBoolean()) {
                bytes[at] ^= (byte) (1 << random.nextInt(8));
            } else {
                Arrays.fill(bytes, at, Math.min(bytes.length, at + random.nextInt(512)), (byte) 0);
            }
        }
        return random.nextBoolean() ? bytes : Arrays.copyOf(bytes, random.nextInt(bytes.length + 100));
    }

    private static boolean isIntact(byte[] sound, byte[] damaged, int from, int to) {
        return to <= damaged.length && Arrays.equals(sound, from, to, damaged, from, to);
    }
}
