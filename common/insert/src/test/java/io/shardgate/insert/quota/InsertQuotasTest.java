package io.shardgate.insert.quota;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.auth.Quota;
import io.shardgate.auth.TableGrants;
import io.shardgate.auth.User;
import io.shardgate.error.ShardgateException;
import java.time.Duration;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The limiter reads the real clock, so each debt here is far longer than a test takes. */
class InsertQuotasTest {
    private final InsertQuotas quotas = new InsertQuotas(new SimpleMeterRegistry());
    private final long start = System.nanoTime();

    @Test
    void theLongerOfTheTwoDebtsIsTheWait() {
        User ann = user("ann", 10, 100);
        quotas.admit(ann);
        quotas.pay(ann, 10_000, 500_000);

        assertThat(refusalOf(ann)).hasMessageContaining("100 bytes a second");
        assertWaits(ann, 5000);
    }

    @Test
    void concurrentPaymentsOfLessThanAPermitAddUp() {
        User ann = user("ann", 0, 1_000_000);
        quotas.admit(ann);
        IntStream.range(0, 1_000_000).parallel().forEach(insert -> quotas.pay(ann, 1, 700));

        assertWaits(ann, 700);
    }

    @Test
    void moreBytesThanAnIntHoldsAreOwedInFull() {
        User ann = user("ann", 0, 1 << 20);
        quotas.admit(ann);
        quotas.pay(ann, 1, 20_000L << 20);

        assertWaits(ann, 20_000);
    }

    @Test
    void aDebtIsAtMostAWeek() {
        User ann = user("ann", 1, 0);
        quotas.admit(ann);
        quotas.pay(ann, 5_000_000_000L, 0);
        quotas.pay(ann, 5_000_000_000L, 0);

        assertThat(refusalOf(ann).retryAfter().orElseThrow())
                .isBetween(Duration.ofDays(6), Duration.ofDays(7).plusSeconds(1));
    }

    @Test
    void aDebtConcernsNeitherAnotherUserNorAnotherRate() {
        User ann = user("ann", 10, 0);
        quotas.admit(ann);
        quotas.pay(ann, 10_000, 0);

        assertThat(quotas.hasCredit(user("bob", 10, 0))).isTrue();
        assertThat(quotas.hasCredit(user("ann", 0, 0))).isTrue();
        assertThat(quotas.hasCredit(user("ann", 10, 5))).isFalse();
        assertThat(quotas.hasCredit(user("ann", 20, 0))).isTrue();
    }

    private void assertWaits(User user, long seconds) {
        long wait = refusalOf(user).retryAfter().orElseThrow().toSeconds();
        long passed = Duration.ofNanos(System.nanoTime() - start).toSeconds();
        assertThat(wait).isBetween(seconds - passed - 1, seconds);
    }

    private ShardgateException refusalOf(User user) {
        return assertThrows(ShardgateException.class, () -> quotas.admit(user));
    }

    private static User user(String name, long rows, long bytes) {
        return new User(name, Set.of(), TableGrants.ALL, new Quota(rows, bytes));
    }
}
