package io.shardgate.gateway.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.DistributedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskReserveTest {
    private static final long DISK_BYTES = 1 << 20;
    private static final long RESERVE = 100_000;
    private static final long[] IDS = new Random(1).longs(1000).toArray();

    @TempDir
    Path root;

    @Test
    void aTableWhoseShardStaysDownIsRefusedBeforeTheDiskFillsAndOthersGoOn() throws IOException {
        try (ThreadPoolScheduler threads = new ThreadPoolScheduler("test");
                QueueStore queues = new QueueStore(root, () -> DISK_BYTES - usedBytes(), RESERVE, 1 << 10, threads)) {
            DistributedTable stuck = QueueFixtures.table("stuck", "");
            ShardgateException refusal = catchThrowableOfType(ShardgateException.class, () -> {
                while (usedBytes() < DISK_BYTES) {
                    QueueFixtures.insert(queues, stuck, IDS);
                }
            });

            assertThat(refusal.code()).isEqualTo(ErrorCode.NOT_ENOUGH_SPACE);
            assertThat(refusal.kind()).isEqualTo(ErrorKind.UNAVAILABLE);
            assertThat(usedBytes()).isBetween(DISK_BYTES / 3, DISK_BYTES / 2);
            QueueFixtures.insert(queues, QueueFixtures.table("other", ""), IDS);
            assertThat(queues.failures()).isEmpty();
        }
    }

    private long usedBytes() throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }
}
