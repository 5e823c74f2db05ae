package io.shardgate.testkit.runtime;

import io.shardgate.concurrent.Scheduler;
import io.shardgate.concurrent.TimeAndRandom;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * Runs the tasks of all processes one at a time, in an order that the seed decides, on a clock that jumps to the next
 * event. A task runs until it waits; another thread then carries the loop on, so the code under test may block as usual.
 */
public final class EventLoop {
    private static final Duration USUAL_DELAY = Duration.ofMillis(2);
    private static final Duration LONG_DELAY = Duration.ofMillis(500);
    private static final long RUN_TIMEOUT_SECONDS = Long.getLong("runTimeout", 120);
    private static final long LONGEST_TIMEOUT = Duration.ofDays(1).toNanos();

    private final FaultInjector faults;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    private final List<Wait> waits = new ArrayList<>();
    private final List<FakeProcess> processes = new ArrayList<>();
    private final Deque<Fiber> idle = new ArrayDeque<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final FakeProcess outside = newProcess();
    private long order;
    private Throwable failure;
    private volatile Thread running = Thread.currentThread();

    /** An event either starts a task or ends a wait. */
    private record Event(long time, long order, FakeProcess process, Runnable task, Wait resumed) {}

    private static final class Wait {
        final FakeProcess process;
        final Object monitor;
        final BooleanSupplier condition;
        boolean isOver;

        Wait(FakeProcess process, Object monitor, BooleanSupplier condition) {
            this.process = process;
            this.monitor = monitor;
            this.condition = condition;
        }
    }

    public EventLoop(FaultInjector faults) {
        this.faults = faults;
    }

    /** Runs until the task ends, and returns the first failure of any task. */
    public Optional<Throwable> run(Runnable main) {
        after(Duration.ZERO, outside, () -> {
            main.run();
            processes.forEach(FakeProcess::kill);
        });
        handOver();
        if (!ended.completeOnTimeout(false, RUN_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join()) {
            AssertionError hang = new AssertionError("The run does not end. This is where its current task is");
            hang.setStackTrace(running.getStackTrace());
            fail(hang);
        }
        return Optional.ofNullable(failure);
    }

    /** The loop that runs this thread, if one does. */
    public static Optional<EventLoop> current() {
        return Thread.currentThread() instanceof Fiber fiber ? Optional.of(fiber.loop()) : Optional.empty();
    }

    public FakeProcess newProcess() {
        FakeProcess process = new FakeProcess();
        processes.add(process);
        return process;
    }

    /** The process that is never killed. Producers, the network and ZooKeeper run in it. */
    public FakeProcess outside() {
        return outside;
    }

    public void after(Duration delay, FakeProcess process, Runnable task) {
        events.add(new Event(faults.nanos + delay.toNanos() + jitter(), order++, process, task, null));
    }

    public void pause(FakeProcess process, Duration duration) {
        process.pausedUntil = faults.nanos + duration.toNanos();
    }

    public void fail(Throwable reason) {
        failure = failure == null ? reason : failure;
    }

    public Scheduler schedulerFor(FakeProcess process) {
        return new Scheduler() {
            @Override
            public void execute(Runnable task) {
                after(Duration.ZERO, process, task);
            }

            @Override
            public Future<?> schedule(Duration delay, Runnable task) {
                CompletableFuture<Boolean> alarm = new CompletableFuture<>();
                after(delay, process, () -> {
                    if (alarm.complete(true)) {
                        task.run();
                    }
                });
                return alarm;
            }
        };
    }

    private long jitter() {
        return faults.upTo(faults.injects(Fault.SLOW_TASK, 0.003, "a task") ? LONG_DELAY : USUAL_DELAY)
                .toNanos();
    }

    private void handOver() {
        if (idle.isEmpty()) {
            new Fiber().start();
        } else {
            idle.pop().turn.release();
        }
    }

    /** Drops the events that no longer apply and postpones those of paused processes. Returns null if none is left. */
    private Event peekNext() {
        scheduleFinishedWaits();
        for (Event event = events.peek(); event != null; event = events.peek()) {
            if (event.resumed() == null ? event.process().isDead() : event.resumed().isOver) {
                events.remove();
            } else if (event.process().pausedUntil > event.time()) {
                takeNext();
                events.add(new Event(
                        event.process().pausedUntil + jitter(),
                        order++,
                        event.process(),
                        event.task(),
                        event.resumed()));
            } else {
                return event;
            }
        }
        return null;
    }

    private Event takeNext() {
        Event event = events.remove();
        faults.nanos = event.time();
        return event;
    }

    private void end(Wait wait) {
        waits.remove(wait);
        synchronized (wait.monitor) {
            wait.isOver = true;
            wait.monitor.notifyAll();
        }
    }

    private void scheduleFinishedWaits() {
        for (Iterator<Wait> next = waits.iterator(); next.hasNext(); ) {
            Wait wait = next.next();
            synchronized (wait.monitor) {
                if (wait.process.isDead() || wait.condition.getAsBoolean()) {
                    next.remove();
                    events.add(new Event(faults.nanos + jitter(), order++, wait.process, null, wait));
                }
            }
        }
    }

    private final class Fiber extends Thread implements TimeAndRandom {
        private final Semaphore turn = new Semaphore(0);
        private FakeProcess process;

        Fiber() {
            setDaemon(true);
        }

        EventLoop loop() {
            return EventLoop.this;
        }

        @Override
        public void run() {
            while (!ended.isDone()) {
                Event event = peekNext();
                if (event == null) {
                    ended.complete(true);
                    idle.forEach(fiber -> fiber.turn.release());
                } else if (event.resumed() == null) {
                    perform(takeNext());
                } else {
                    idle.push(this);
                    end(takeNext().resumed());
                    turn.acquireUninterruptibly();
                }
            }
        }

        private void perform(Event event) {
            process = event.process();
            running = this;
            try {
                event.task().run();
            } catch (FakeProcess.Killed died) {
                // The task's process was killed, which is no failure of the run.
            } catch (RuntimeException | Error thrown) {
                fail(thrown);
                processes.forEach(FakeProcess::kill);
            }
        }

        @Override
        public void await(Object monitor, BooleanSupplier condition, long nanos) throws InterruptedException {
            process.checkAlive();
            Wait wait = new Wait(process, monitor, condition);
            waits.add(wait);
            if (nanos < LONGEST_TIMEOUT) {
                events.add(new Event(faults.nanos + Math.max(0, nanos), order++, process, null, wait));
            }
            // Switching threads is the loop's main cost, so one wait ends the next without an idle thread in between.
            Event next = peekNext();
            if (next == null || next.resumed() == null || ended.isDone()) {
                handOver();
            } else {
                end(takeNext().resumed());
            }
            while (!wait.isOver) {
                monitor.wait();
            }
            running = this;
            process.checkAlive();
        }

        @Override
        public <T> T await(Future<T> future, long nanos)
                throws InterruptedException, ExecutionException, TimeoutException {
            Object monitor = new Object();
            synchronized (monitor) {
                if (!future.isDone()) {
                    await(monitor, future::isDone, nanos);
                }
            }
            return future.get(0, TimeUnit.NANOSECONDS);
        }

        @Override
        public void sleepFor(long nanos) throws InterruptedException {
            Object monitor = new Object();
            synchronized (monitor) {
                await(monitor, () -> false, nanos);
            }
        }

        @Override
        public long nanoTime() {
            return faults.nanos;
        }

        @Override
        public RandomGenerator random() {
            return faults.random();
        }

        @Override
        public UUID newId() {
            return new UUID(faults.random().nextLong(), faults.random().nextLong());
        }
    }
}
