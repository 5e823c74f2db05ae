package io.shardgate.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BackgroundJobTest {
    @Test
    void runsLaterIfNoThreadCouldBeStarted() {
        AtomicInteger steps = new AtomicInteger();
        try (ThreadPoolScheduler threads = new ThreadPoolScheduler("test");
                BackgroundJob job = new BackgroundJob("Counting", refusingOnce(threads), () -> {
                    steps.incrementAndGet();
                    return BackgroundJob.UNTIL_WOKEN;
                })) {
            job.wake();

            await().untilAsserted(() -> assertThat(steps).hasValue(1));
        }
    }

    private static Scheduler refusingOnce(Scheduler real) {
        AtomicInteger starts = new AtomicInteger();
        return new Scheduler() {
            @Override
            public void execute(Runnable task) {
                if (starts.getAndIncrement() == 0) {
                    throw new OutOfMemoryError("unable to create native thread");
                }
                real.execute(task);
            }

            @Override
            public Future<?> schedule(Duration delay, Runnable task) {
                return real.schedule(delay, task);
            }
        };
    }
}
