package io.shardgate.gateway.queue;

import static io.shardgate.gateway.fixture.FakeMachine.millis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.schema.DistributedTable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackpressureTest {
    private static final String DELAYING = "bytes_to_delay_insert = 1, max_delay_to_insert = 5";

    private final FakeMachine machine = new FakeMachine();

    @TempDir
    Path folder;

    @Test
    void aDelayedInsertGoesOnOnceTheQueueHasShrunk() {
        machine.run(() -> {
            QueueStore queues = open();
            DistributedTable table = QueueFixtures.table("t", DELAYING);
            ShardQueue queue = QueueFixtures.insert(queues, table, 1);
            long start = millis();
            BackgroundJob.Step sendLate = () -> {
                Deadline.sleep(Duration.ofSeconds(2));
                QueueFixtures.drain(queue);
                queues.onBacklogReduced();
                return BackgroundJob.UNTIL_WOKEN;
            };
            new BackgroundJob("The sender", machine.scheduler(), sendLate).wake();

            QueueFixtures.insert(queues, table, 2);

            assertThat(millis() - start).isBetween(2000L, 2500L);
            assertThat(QueueFixtures.drain(queue)).containsExactly(2L);
        });
    }

    @Test
    void aDelayedInsertIsRefusedAfterTheLongestDelayAndLeavesNothing() {
        machine.run(() -> {
            QueueStore queues = open();
            DistributedTable table = QueueFixtures.table("t", DELAYING);
            ShardQueue queue = QueueFixtures.insert(queues, table, 1);
            long start = millis();

            assertThatThrownBy(() -> QueueFixtures.insert(queues, table, 2))
                    .hasMessageContaining("bytes_to_delay_insert is 1");

            assertThat(millis() - start).isBetween(5000L, 5010L);
            assertThat(QueueFixtures.drain(queue)).containsExactly(1L);
        });
    }

    @Test
    void anInsertThatWouldPassTheLimitIsRefusedWithoutADelay() {
        machine.run(() -> {
            QueueStore queues = open();
            DistributedTable table = QueueFixtures.table("t", DELAYING + ", bytes_to_throw_insert = 2");
            // The first insert is over the limit too, but an empty queue takes one of any size.
            QueueFixtures.insert(queues, table, 1);
            long start = millis();

            assertThatThrownBy(() -> QueueFixtures.insert(queues, table, 2))
                    .hasMessageContaining("bytes_to_throw_insert is 2");

            assertThat(millis()).isEqualTo(start);
        });
    }

    private QueueStore open() throws IOException {
        return new QueueStore(machine.newDisk(folder).resolve("queues"), 0, 1 << 20, machine.scheduler());
    }
}
