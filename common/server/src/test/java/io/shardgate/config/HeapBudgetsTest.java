package io.shardgate.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeapBudgetsTest {
    private static final long HEAP = 960;

    @ParameterizedTest
    @NullSource
    @ValueSource(longs = {96, 480, 600, 720})
    void aGatewaysBudgetsLeaveAnEighthOfTheHeap(Long memory) {
        HeapBudgets budgets = HeapBudgets.ofGateway(HEAP, memory);

        assertThat(budgets.requests()).isEqualTo(memory == null ? HEAP / 2 : memory);
        assertThat(new long[] {budgets.decoders(), budgets.batches(), budgets.kafka()})
                .doesNotContain(0);
        assertThat(budgets.requests() + budgets.decoders() + budgets.batches() + budgets.kafka())
                .isLessThanOrEqualTo(HEAP / 8 * 7);
    }

    @Test
    void aGatewayRefusesToGiveRequestsNearlyAllOfIt() {
        assertThatThrownBy(() -> HeapBudgets.ofGateway(HEAP, 721L)).hasMessageContaining("Set it to 720 or less");
    }
}
