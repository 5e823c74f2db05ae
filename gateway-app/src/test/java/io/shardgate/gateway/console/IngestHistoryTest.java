package io.shardgate.gateway.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class IngestHistoryTest {
    private Instant now = Instant.ofEpochSecond(1000);
    private IngestHistory.Totals totals;

    private final IngestHistory history = new IngestHistory(() -> now, () -> totals);

    @Test
    void addsUpGatewaysOnlyAsFarAsAllHaveSampled() {
        List<IngestHistory.Sample> one = List.of(
                new IngestHistory.Sample(2500, 10, 1, 100),
                new IngestHistory.Sample(4500, 20, 2, 200),
                new IngestHistory.Sample(6500, 30, 4, 300));
        List<IngestHistory.Sample> other =
                List.of(new IngestHistory.Sample(3900, 1, 8, 5), new IngestHistory.Sample(5900, 2, 16, 6));

        assertThat(IngestHistory.sum(List.of(one, other), 0))
                .containsExactly(
                        new IngestHistory.Sample(2000, 11, 0, 105), new IngestHistory.Sample(4000, 22, 9, 206));
        assertThat(IngestHistory.sum(List.of(one, other), 2000))
                .containsExactly(new IngestHistory.Sample(4000, 22, 9, 206));
    }

    @Test
    void aRateIsOverTheTimeThatReallyPassed() {
        sampleAfter(Duration.ofSeconds(2), new IngestHistory.Totals(100, 1, 7));
        sampleAfter(Duration.ofSeconds(10), new IngestHistory.Totals(300, 4, 0));

        assertThat(history.after(0))
                .containsExactly(
                        new IngestHistory.Sample(1_002_000, 50, 1, 7), new IngestHistory.Sample(1_012_000, 20, 3, 0));
        assertThat(history.after(1_002_000)).hasSize(1);
    }

    @Test
    void oldSamplesAreForgotten() {
        sampleAfter(IngestHistory.PERIOD, new IngestHistory.Totals(0, 0, 1));
        sampleAfter(IngestHistory.SPAN, new IngestHistory.Totals(0, 0, 2));
        sampleAfter(IngestHistory.PERIOD, new IngestHistory.Totals(0, 0, 3));

        assertThat(history.after(0))
                .extracting(IngestHistory.Sample::backlogBytes)
                .containsExactly(2L, 3L);
    }

    @Test
    void aClockThatIsSetBackGivesNoFalseRate() {
        sampleAfter(IngestHistory.PERIOD, new IngestHistory.Totals(100, 0, 0));
        sampleAfter(Duration.ofMinutes(-1), new IngestHistory.Totals(200, 0, 0));
        sampleAfter(Duration.ofSeconds(2), new IngestHistory.Totals(220, 0, 0));

        assertThat(history.after(0))
                .extracting(IngestHistory.Sample::rowsPerSecond)
                .containsExactly(10.0);
    }

    private void sampleAfter(Duration pause, IngestHistory.Totals next) {
        now = now.plus(pause);
        totals = next;
        history.sample();
    }
}
