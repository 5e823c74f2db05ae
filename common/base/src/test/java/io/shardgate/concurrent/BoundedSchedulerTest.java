package io.shardgate.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BoundedSchedulerTest {
    private final Queue<Runnable> threads = new ArrayDeque<>();
    private final Queue<Runnable> timers = new ArrayDeque<>();

    /** Runs nothing by itself. */
    private final Scheduler manual = new Scheduler() {
        @Override
        public void execute(Runnable task) {
            threads.add(task);
        }

        @Override
        public Future<?> schedule(Duration delay, Runnable task) {
            timers.add(task);
            return new CompletableFuture<>();
        }
    };

    @Test
    void manyTasksTakeFewThreadsInTheirOrder() {
        BoundedScheduler bounded = new BoundedScheduler(manual, 1);
        List<Integer> done = new ArrayList<>();
        IntStream.range(0, 100).forEach(number -> bounded.execute(() -> done.add(number)));

        threads.remove().run();

        assertThat(threads).isEmpty();
        assertThat(done).hasSize(100).isSorted();
    }

    @Test
    void aBusyJobLetsOthersGoBetweenItsSteps() {
        BoundedScheduler bounded = new BoundedScheduler(manual, 1);
        StringBuilder steps = new StringBuilder();
        for (String name : List.of("a", "b")) {
            BackgroundJob.Step step = () -> steps.append(name).length() < 5 ? Duration.ZERO : BackgroundJob.UNTIL_WOKEN;
            new BackgroundJob(name, bounded, step).wake();
        }

        threads.remove().run();

        assertThat(steps).hasToString("ababab");
    }

    @Test
    void aJobClosesWithoutWaitingForItsTurn() {
        List<String> steps = new ArrayList<>();
        BackgroundJob job = new BackgroundJob("Waiting", new BoundedScheduler(manual, 1), () -> {
            steps.add("step");
            return BackgroundJob.UNTIL_WOKEN;
        });
        job.wake();

        job.close();
        threads.remove().run();

        assertThat(steps).isEmpty();
    }

    @Test
    void aTaskThatThrowsLosesNoOther() {
        BoundedScheduler bounded = new BoundedScheduler(manual, 1);
        CompletableFuture<Boolean> second = new CompletableFuture<>();
        bounded.execute(() -> {
            throw new IllegalStateException("failed");
        });
        bounded.execute(() -> second.complete(true));

        assertThat(CompletableFuture.runAsync(threads.remove(), Runnable::run)).isCompletedExceptionally();
        timers.remove().run();
        threads.remove().run();

        assertThat(second).isCompleted();
    }

    @Test
    void aTaskMayWaitForOneBehindIt() {
        try (ThreadPoolScheduler real = new ThreadPoolScheduler("test")) {
            BoundedScheduler bounded = new BoundedScheduler(real, 1);
            CompletableFuture<Boolean> second = new CompletableFuture<>();
            CompletableFuture<Boolean> first = CompletableFuture.supplyAsync(second::join, bounded);
            bounded.execute(() -> second.complete(true));

            assertThat(first).succeedsWithin(Duration.ofSeconds(30));
        }
    }
}
