package io.shardgate.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeapSharesTest {
    private static final long HEAP = 960;

    @ParameterizedTest
    @NullSource
    @ValueSource(longs = {96, 480, 600, 720})
    void aGatewaysBudgetsLeaveAnEighthOfTheHeap(Long memory) {
        HeapShares shares = HeapShares.ofGateway(HEAP, memory);

        assertThat(shares.requests()).isEqualTo(memory == null ? HEAP / 2 : memory);
        assertThat(new long[] {shares.decoders(), shares.batches(), shares.kafka()})
                .doesNotContain(0);
        assertThat(shares.requests() + shares.decoders() + shares.batches() + shares.kafka())
                .isLessThanOrEqualTo(HEAP / 8 * 7);
    }

    @Test
    void aGatewayRefusesToGiveRequestsNearlyAllOfIt() {
        assertThatThrownBy(() -> HeapShares.ofGateway(HEAP, 721L)).hasMessageContaining("Set it to 720 or less");
    }
}
