package io.shardgate.gateway.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.PackedPiece;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskReserveTest {
    private static final long DISK_BYTES = 1 << 20;
    private static final long RESERVE = 100_000;

    @TempDir
    Path root;

    @Test
    void aTableWhoseShardStaysDownIsRefusedBeforeTheDiskFillsAndOthersGoOn() throws IOException {
        try (ThreadPoolScheduler threads = new ThreadPoolScheduler("test");
                QueueStore queues = new QueueStore(root, () -> DISK_BYTES - usedBytes(), RESERVE, 1 << 10, threads)) {
            DistributedTable stuck = table("stuck");
            ShardgateException refusal = catchThrowableOfType(ShardgateException.class, () -> {
                while (usedBytes() < DISK_BYTES) {
                    insert(queues, stuck);
                }
            });

            assertThat(refusal.code()).isEqualTo(ErrorCode.NOT_ENOUGH_SPACE);
            assertThat(refusal.kind()).isEqualTo(ErrorKind.UNAVAILABLE);
            assertThat(usedBytes()).isBetween(DISK_BYTES / 3, DISK_BYTES / 2);
            insert(queues, table("other"));
            assertThat(queues.failures()).isEmpty();
        }
    }

    private static void insert(QueueStore queues, DistributedTable table) throws IOException {
        PackedPiece piece = QueueFixtures.of(0, new Random(1).longs(1000).toArray());
        try (QueueStore.Reservation reservation = queues.reserve(table, piece.bytes().length)) {
            ShardQueue queue = reservation.queueFor(1, 0);
            queue.append(piece, Instant.EPOCH);
            Deadline.NEVER.await(queue.requestFsync());
        }
    }

    private static DistributedTable table(String name) {
        Statement create = SqlParser.statement(
                "CREATE TABLE " + name + " (id UInt64) ENGINE = Distributed(c, default, local, id)");
        Schema schema =
                SchemaChange.apply(Schema.INITIAL, (Statement.Ddl) create, "default", (select, within) -> List.of());
        return (DistributedTable) schema.table(new TableName("default", name));
    }

    private long usedBytes() throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            return files.filter(file -> file.toString().endsWith(".log"))
                    .mapToLong(file -> file.toFile().length())
                    .sum();
        }
    }
}
