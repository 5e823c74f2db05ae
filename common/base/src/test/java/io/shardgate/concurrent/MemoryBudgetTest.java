package io.shardgate.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private static final long MIB = 1 << 20;

    private final MemoryBudget budget = new MemoryBudget(100 * MIB, Duration.ZERO);

    @Test
    void aRequestThatDoesNotFitIsRefusedUntilOthersEnd() {
        MemoryBudget.Reservation first = budget.reserve(50 * MIB);
        assertThat(refusalOf(50 * MIB).kind()).isEqualTo(ErrorKind.UNAVAILABLE);
        first.close();
        assertThat(refusalOf(50 * MIB)).isNull();
    }

    @Test
    void aRequestLargerThanTheBudgetRunsAloneButKeepsNoSmallOneOut() {
        try (MemoryBudget.Reservation ignored = budget.reserve(1000 * MIB)) {
            assertThat(refusalOf(20 * MIB).code()).isEqualTo(ErrorCode.MEMORY_LIMIT_EXCEEDED);
            assertThat(refusalOf(5 * MIB)).isNull();
        }
    }

    private ShardgateException refusalOf(long bytes) {
        return catchThrowableOfType(
                ShardgateException.class, () -> budget.reserve(bytes).close());
    }

    @Test
    void anEnlargedReservationReplacesTheOldOne() {
        MemoryBudget.Reservation small = budget.reserve(10 * MIB);
        MemoryBudget.Reservation large = budget.enlarge(budget.enlarge(small, 50 * MIB), 70 * MIB);

        assertThat(refusalOf(11 * MIB).kind()).isEqualTo(ErrorKind.UNAVAILABLE);
        large.close();
        large.close();
        try (MemoryBudget.Reservation ignored = budget.reserve(80 * MIB)) {
            assertThat(refusalOf(11 * MIB)).isNotNull();
        }
    }

    @Test
    void twoThatMustGrowTakeTurns() {
        MemoryBudget patient = new MemoryBudget(100 * MIB);
        List<CompletableFuture<Void>> growing = List.of(patient.reserve(40 * MIB), patient.reserve(40 * MIB)).stream()
                .map(held -> CompletableFuture.runAsync(
                        () -> patient.enlarge(held, 70 * MIB).close(), task -> new Thread(task).start()))
                .toList();

        assertThat(growing).allSatisfy(each -> assertThat(each).succeedsWithin(Duration.ofMinutes(1)));
    }
}
