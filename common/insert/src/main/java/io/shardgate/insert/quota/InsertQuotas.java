package io.shardgate.insert.quota;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.auth.Quota;
import io.shardgate.auth.User;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds each user to its {@link Quota} in this process. An insert's size is known only when it has been read, so it is
 * admitted if its user has any credit, runs whole, and is paid for afterwards. Users share nothing but the map.
 */
public final class InsertQuotas {
    private final MeterRegistry meters;
    private final Limit rows = new Limit("rows");
    private final Limit bytes = new Limit("bytes");

    /** All users' accounts for one of the two limits. */
    private final class Limit {
        private final String unit;
        private final Map<String, RateAccount> byUser = new ConcurrentHashMap<>();

        Limit(String unit) {
            this.unit = unit;
        }

        /** A new rate starts without the old one's debt, so that raising a limit helps at once. */
        Duration timeToCredit(String user, long perSecond) {
            if (perSecond == 0) {
                return Duration.ZERO;
            }
            RateAccount account = byUser.get(user);
            if (!hasRate(account, perSecond)) {
                // Prometheus's rate() misses the event that creates a series.
                refusalsOf(user).increment(0);
                account = byUser.compute(
                        user, (name, old) -> hasRate(old, perSecond) ? old : new RateAccount(name, perSecond));
            }
            return requireNonNull(account).timeToCredit();
        }

        /** The rate may have changed while the insert ran, and the present account is the one that pays. */
        void pay(String user, long perSecond, long amount) {
            RateAccount account = perSecond == 0 ? null : byUser.get(user);
            if (account != null) {
                account.pay(amount);
            }
        }

        ShardgateException refuse(String user, long perSecond, Duration wait) {
            refusalsOf(user).increment();
            long seconds = wait.plusSeconds(1).minusNanos(1).toSeconds();
            return ErrorCode.QUOTA_EXCEEDED
                    .exception(String.format(
                            Locale.ROOT,
                            "User %s has used up its quota of %d %s a second, and this insert was not stored."
                                    + " Send it again in %d s",
                            user,
                            perSecond,
                            unit,
                            seconds))
                    .withRetryAfter(seconds);
        }

        private Counter refusalsOf(String user) {
            return Counter.builder("shardgate.quota.refusals")
                    .description("Inserts that were refused because their user had used up a quota")
                    .tags("user", user, "limit", unit)
                    .register(meters);
        }

        private static boolean hasRate(@Nullable RateAccount account, long perSecond) {
            return account != null && account.perSecond() == perSecond;
        }
    }

    public InsertQuotas(MeterRegistry meters) {
        this.meters = meters;
    }

    /** Whether {@link #admit} would let an insert in now. */
    public boolean hasCredit(User user) {
        return rows.timeToCredit(user.name(), user.quota().rowsPerSecond()).isZero()
                && bytes.timeToCredit(user.name(), user.quota().bytesPerSecond())
                        .isZero();
    }

    /** Throws if the user has no credit, with the time after which both limits have some again. */
    public void admit(User user) {
        Quota quota = user.quota();
        Duration forRows = rows.timeToCredit(user.name(), quota.rowsPerSecond());
        Duration forBytes = bytes.timeToCredit(user.name(), quota.bytesPerSecond());
        if (forBytes.compareTo(forRows) > 0) {
            throw bytes.refuse(user.name(), quota.bytesPerSecond(), forBytes);
        }
        if (!forRows.isZero()) {
            throw rows.refuse(user.name(), quota.rowsPerSecond(), forRows);
        }
    }

    public void pay(User user, long rowCount, long byteCount) {
        rows.pay(user.name(), user.quota().rowsPerSecond(), rowCount);
        bytes.pay(user.name(), user.quota().bytesPerSecond(), byteCount);
    }
}
