package io.shardgate.gateway.batching;

import static io.shardgate.gateway.fixture.FakeMachine.millis;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.gateway.fixture.FakeMachine;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LingerTest {
    private final FakeMachine machine = new FakeMachine();
    private final Linger linger = new Linger(Duration.ofMillis(50), 4);

    @Test
    void waitsOnlyIfThisGroupOrTheLastIsShared() {
        machine.run(() -> assertThat(IntStream.of(1, 1, 2, 1, 1).mapToLong(this::millisWaitedBy))
                .containsExactly(0L, 0L, 50L, 50L, 0L));
    }

    @Test
    void aFullGroupEndsTheWait() {
        machine.run(() -> {
            assertThat(millisWaitedBy(4)).isZero();

            Future<?> unused = machine.scheduler().schedule(Duration.ofMillis(20), linger::join);
            assertThat(millisWaitedBy(3)).isBetween(20L, 24L);
        });
    }

    private long millisWaitedBy(int inserts) {
        long start = millis();
        IntStream.range(0, inserts).forEach(insert -> linger.join());
        linger.await();
        linger.closeGroup();
        return millis() - start;
    }
}
