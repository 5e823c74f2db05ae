package io.shardgate.gateway.console;

import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.admin.QueueStatus;
import io.shardgate.insert.Receipt;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * The route that the console polls. It calls no other process, so it answers even when shards or ZooKeeper are down.
 */
@RestController
class OverviewController {
    private static final int SHOWN_PIECES = 20;

    private final Clock clock;
    private final IngestHistory history;
    private final QueueAdmin queues;
    private final ParkedPieceAdmin parked;
    private final Map<String, HealthIndicator> indicators;

    /** @param time in epoch milliseconds */
    record Overview(
            long time,
            List<IngestHistory.Sample> samples,
            List<UnhealthyComponent> troubles,
            List<QueueStatus> queues,
            ParkedSummary parked,
            ParkedSummary inDoubt) {}

    /** A health component that is not up. */
    record UnhealthyComponent(String component, boolean isDown, List<String> problems) {}

    record ParkedSummary(int pieces, long rows, List<ParkedPieceAdmin.ParkedPieceStatus> oldest) {}

    OverviewController(
            Clock clock,
            IngestHistory history,
            QueueAdmin queues,
            ParkedPieceAdmin parked,
            Map<String, HealthIndicator> indicators) {
        this.clock = clock;
        this.history = history;
        this.queues = queues;
        this.parked = parked;
        this.indicators = indicators;
    }

    /** @param after the time of the last sample that the caller has */
    @GetMapping("/api/v1/overview")
    Overview overview(@RequestParam(defaultValue = "0") long after) {
        List<IngestHistory.Sample> samples = history.after(after);
        Map<Boolean, List<ParkedPieceAdmin.ParkedPieceStatus>> byDoubt = parked.list().stream()
                .collect(Collectors.partitioningBy(each -> each.state() == Receipt.State.IN_DOUBT));
        return new Overview(
                clock.millis(),
                samples,
                troubles(),
                queues.statuses(),
                summaryOf(byDoubt.getOrDefault(false, List.of())),
                summaryOf(byDoubt.getOrDefault(true, List.of())));
    }

    private List<UnhealthyComponent> troubles() {
        List<UnhealthyComponent> troubles = new ArrayList<>();
        indicators.forEach((bean, indicator) -> {
            Health health = indicator.health();
            if (health != null && health.getDetails().get("problems") instanceof List<?> problems) {
                troubles.add(new UnhealthyComponent(
                        bean.replace("HealthIndicator", ""),
                        health.getStatus().equals(Status.DOWN),
                        problems.stream().map(Object::toString).toList()));
            }
        });
        return troubles;
    }

    private static ParkedSummary summaryOf(List<ParkedPieceAdmin.ParkedPieceStatus> all) {
        return new ParkedSummary(
                all.size(),
                all.stream().mapToLong(ParkedPieceAdmin.ParkedPieceStatus::rows).sum(),
                all.stream()
                        .sorted(Comparator.comparing(ParkedPieceAdmin.ParkedPieceStatus::queuedAt))
                        .limit(SHOWN_PIECES)
                        .toList());
    }
}
