package io.shardgate.local.simulation.world;

import static org.awaitility.Awaitility.await;

import io.shardgate.work.Scheduler;
import io.shardgate.work.Surroundings;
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
public final class Loop {
    private static final Duration USUAL_DELAY = Duration.ofMillis(2);
    private static final Duration LONG_DELAY = Duration.ofMillis(500);
    private static final long LONGEST_TIMEOUT = Duration.ofDays(1).toNanos();

    private final Dice dice;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    private final List<Wait> waits = new ArrayList<>();
    private final List<Life> lives = new ArrayList<>();
    private final Deque<Fiber> idle = new ArrayDeque<>();
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final Life outside = newLife();
    private long order;
    private Throwable failure;

    /** Either starts a task or ends a wait. */
    private record Event(long time, long order, Life life, Runnable task, Wait resumed) {}

    private static final class Wait {
        final Life life;
        final Object monitor;
        final BooleanSupplier condition;
        boolean isOver;

        Wait(Life life, Object monitor, BooleanSupplier condition) {
            this.life = life;
            this.monitor = monitor;
            this.condition = condition;
        }
    }

    public Loop(Dice dice) {
        this.dice = dice;
    }

    /** Runs until the task ends, and returns the first failure of any task. */
    public Optional<Throwable> run(Runnable main) {
        after(Duration.ZERO, outside, () -> {
            main.run();
            lives.forEach(Life::end);
        });
        handOver();
        if (!ended.completeOnTimeout(false, 2, TimeUnit.MINUTES).join()) {
            fail(new AssertionError("The run does not end"));
        }
        return Optional.ofNullable(failure);
    }

    public Life newLife() {
        Life life = new Life();
        lives.add(life);
        return life;
    }

    /** For what belongs to no process: producers, the network and ZooKeeper. */
    public Life outside() {
        return outside;
    }

    public void after(Duration delay, Life life, Runnable task) {
        events.add(new Event(dice.nanos + delay.toNanos() + jitter(), order++, life, task, null));
    }

    public void pause(Life life, Duration duration) {
        life.pausedUntil = dice.nanos + duration.toNanos();
    }

    public void fail(Throwable reason) {
        failure = failure == null ? reason : failure;
    }

    public Scheduler schedulerFor(Life life) {
        return new Scheduler() {
            @Override
            public void execute(Runnable task) {
                after(Duration.ZERO, life, task);
            }

            @Override
            public Future<?> schedule(Duration delay, Runnable task) {
                CompletableFuture<Boolean> alarm = new CompletableFuture<>();
                after(delay, life, () -> {
                    if (alarm.complete(true)) {
                        task.run();
                    }
                });
                return alarm;
            }
        };
    }

    private long jitter() {
        return dice.upTo(dice.strikes(Fault.SLOW_TASK, 0.003, "a task") ? LONG_DELAY : USUAL_DELAY)
                .toNanos();
    }

    private void handOver() {
        if (idle.isEmpty()) {
            new Fiber().start();
        } else {
            idle.pop().turn.release();
        }
    }

    private void scheduleFinishedWaits() {
        for (Iterator<Wait> next = waits.iterator(); next.hasNext(); ) {
            Wait wait = next.next();
            synchronized (wait.monitor) {
                if (wait.life.isOver() || wait.condition.getAsBoolean()) {
                    next.remove();
                    events.add(new Event(dice.nanos + jitter(), order++, wait.life, null, wait));
                }
            }
        }
    }

    private final class Fiber extends Thread implements Surroundings {
        private final Semaphore turn = new Semaphore(0);
        private Life life;

        Fiber() {
            setDaemon(true);
        }

        @Override
        public void run() {
            while (!ended.isDone()) {
                scheduleFinishedWaits();
                Event event = events.poll();
                if (event == null) {
                    ended.complete(true);
                    idle.forEach(fiber -> fiber.turn.release());
                } else {
                    handle(event);
                }
            }
        }

        private void handle(Event event) {
            Wait wait = event.resumed();
            if (wait == null ? event.life().isOver() : wait.isOver) {
                return;
            }
            dice.nanos = event.time();
            if (event.life().pausedUntil > dice.nanos) {
                events.add(new Event(event.life().pausedUntil + jitter(), order++, event.life(), event.task(), wait));
            } else if (wait == null) {
                perform(event);
            } else {
                waits.remove(wait);
                idle.push(this);
                synchronized (wait.monitor) {
                    wait.isOver = true;
                    wait.monitor.notifyAll();
                }
                turn.acquireUninterruptibly();
            }
        }

        private void perform(Event event) {
            life = event.life();
            try {
                event.task().run();
            } catch (Life.Death died) {
                // Its process is gone, and nobody hears of it.
            } catch (RuntimeException | Error thrown) {
                fail(thrown);
                lives.forEach(Life::end);
            }
        }

        @Override
        public void await(Object monitor, BooleanSupplier condition, long nanos) throws InterruptedException {
            life.check();
            Wait wait = new Wait(life, monitor, condition);
            waits.add(wait);
            if (nanos < LONGEST_TIMEOUT) {
                events.add(new Event(dice.nanos + Math.max(0, nanos), order++, life, null, wait));
            }
            handOver();
            while (!wait.isOver) {
                monitor.wait();
            }
            life.check();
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
        public void pause(long nanos) throws InterruptedException {
            Object monitor = new Object();
            synchronized (monitor) {
                await(monitor, () -> false, nanos);
            }
        }

        @Override
        public long nanoTime() {
            return dice.nanos;
        }

        @Override
        public RandomGenerator random() {
            return dice.random();
        }

        @Override
        public UUID newId() {
            return new UUID(dice.random().nextLong(), dice.random().nextLong());
        }
    }
}
