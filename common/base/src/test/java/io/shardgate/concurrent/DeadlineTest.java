package io.shardgate.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DeadlineTest {
    private final Deadline passed = Deadline.after(Duration.ZERO);

    @Test
    void aPassedDeadlineStillGivesWhatIsReady() {
        assertThat(passed.await(CompletableFuture.completedFuture(7))).contains(7);
        assertThat(passed.await(new CompletableFuture<Integer>())).isEmpty();
        assertThat(passed.await(this, () -> true)).isTrue();
        assertThat(passed.await(this, () -> false)).isFalse();
    }

    @Test
    void aFuturesFailureIsThrownUnwrapped() {
        ShardgateException failure = ErrorCode.TOO_MANY_PARTS.exception("Too many parts");

        assertThatThrownBy(() -> passed.await(CompletableFuture.failedFuture(failure)))
                .isSameAs(failure);
    }

    @Test
    void aHugeDurationDoesNotOverflow() {
        assertThat(Deadline.after(Duration.ofSeconds(Long.MAX_VALUE)).hasPassed())
                .isFalse();
    }
}
