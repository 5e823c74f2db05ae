package io.shardgate.gateway.delivery.transport;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.circuitbreaker.CircuitBreakerConfig;
import io.github.resilience4j.circuitbreaker.CircuitBreakerRegistry;
import io.shardgate.cluster.Replica;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** A circuit breaker for each replica, which decides the order in which a sender tries them. */
public final class ReplicaBreakers {
    private static final CircuitBreakerConfig CONFIG = CircuitBreakerConfig.custom()
            .slidingWindowSize(2)
            .minimumNumberOfCalls(2)
            .failureRateThreshold(50)
            .permittedNumberOfCallsInHalfOpenState(1)
            .waitDurationInOpenState(Duration.ofSeconds(5))
            .build();

    private final CircuitBreakerRegistry breakers;

    public ReplicaBreakers(Clock clock) {
        breakers = CircuitBreakerRegistry.of(
                CircuitBreakerConfig.from(CONFIG).clock(clock).build());
    }

    public boolean isOpen(Replica replica) {
        return breakerOf(replica).getState() != CircuitBreaker.State.CLOSED;
    }

    /**
     * Tries each replica at most once, for as long as another is needed.
     *
     * @param attempt returns false if another replica might do better
     */
    public void tryInTurn(List<Replica> replicas, BooleanSupplier needsAnother, Predicate<Replica> attempt) {
        List<Replica> withOpenBreaker = new ArrayList<>();
        for (Replica replica : replicas) {
            if (needsAnother.getAsBoolean()) {
                CircuitBreaker breaker = breakerOf(replica);
                if (breaker.tryAcquirePermission()) {
                    record(attempt, replica, breaker);
                } else {
                    withOpenBreaker.add(replica);
                }
            }
        }
        // An open breaker only moves its replica to the end. It must not fail a batch that has nowhere else to go.
        for (Replica replica : withOpenBreaker) {
            if (needsAnother.getAsBoolean() && attempt.test(replica)) {
                breakerOf(replica).reset();
            }
        }
    }

    private CircuitBreaker breakerOf(Replica replica) {
        return breakers.circuitBreaker(replica.shard() + "/" + replica.name());
    }

    private static void record(Predicate<Replica> attempt, Replica replica, CircuitBreaker breaker) {
        long start = System.nanoTime();
        if (attempt.test(replica)) {
            breaker.onSuccess(System.nanoTime() - start, NANOSECONDS);
        } else {
            breaker.onError(System.nanoTime() - start, NANOSECONDS, new IOException(replica + " did not take a batch"));
        }
    }
}
