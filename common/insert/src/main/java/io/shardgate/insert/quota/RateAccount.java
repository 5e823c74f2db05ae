package io.shardgate.insert.quota;

import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.github.resilience4j.ratelimiter.internal.AtomicRateLimiter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One user's rows or bytes. It is paid from afterwards, so it may go into debt, which the following seconds pay off.
 * No call waits or takes a lock.
 *
 * <p>Resilience4j counts permits in an int, which the bytes of a few large inserts would overflow. So a permit stands
 * for a millisecond of the rate.
 */
final class RateAccount {
    private static final int PERMITS_PER_SECOND = 1000;

    /** A debt beyond this is forgiven, which keeps the permits within an int. */
    private static final Duration MAX_DEBT = Duration.ofDays(7);

    /** The limiter refuses a reservation whole if it passes the longest debt, so a large one is made in steps. */
    private static final int MAX_STEP = 3600 * PERMITS_PER_SECOND;

    private final long perSecond;
    private final AtomicRateLimiter limiter;

    /** The fraction of a permit that is still to be paid, in units of one {@link #perSecond}th. */
    private final AtomicLong remainder = new AtomicLong();

    RateAccount(String user, long perSecond) {
        this.perSecond = perSecond;
        limiter = new AtomicRateLimiter(
                user,
                RateLimiterConfig.custom()
                        .limitForPeriod(PERMITS_PER_SECOND)
                        .limitRefreshPeriod(Duration.ofSeconds(1))
                        .timeoutDuration(MAX_DEBT)
                        .build());
    }

    long perSecond() {
        return perSecond;
    }

    /** How long it takes until the account has credit again. It is zero if it has some now. */
    Duration timeToCredit() {
        return Duration.ofNanos(limiter.getDetailedMetrics().getNanosToWait());
    }

    void pay(long amount) {
        long cost = amount * PERMITS_PER_SECOND;
        long permits = (remainder.getAndUpdate(before -> (before + cost) % perSecond) + cost) / perSecond;
        while (permits > 0 && limiter.reservePermission((int) Math.min(permits, MAX_STEP)) >= 0) {
            permits -= MAX_STEP;
        }
    }
}
