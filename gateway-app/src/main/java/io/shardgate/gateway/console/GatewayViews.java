package io.shardgate.gateway.console;

import io.shardgate.auth.User;
import io.shardgate.gateway.delivery.admin.ParkedGroup;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin.ParkedPieceStatus;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.kafka.KafkaIngestion;
import io.shardgate.gateway.kafka.status.ConsumerReport;
import io.shardgate.insert.Receipt;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.stereotype.Component;

/** Makes this gateway's part of the overview. It calls no other process. */
@Component
class GatewayViews {
    private final IngestHistory history;
    private final QueueAdmin queues;
    private final ParkedPieceAdmin parked;
    private final KafkaIngestion kafka;
    private final Map<String, HealthIndicator> indicators;

    GatewayViews(
            IngestHistory history,
            QueueAdmin queues,
            ParkedPieceAdmin parked,
            KafkaIngestion kafka,
            Map<String, HealthIndicator> indicators) {
        this.history = history;
        this.queues = queues;
        this.parked = parked;
        this.kafka = kafka;
        this.indicators = indicators;
    }

    /** The samples count every team's rows, and health names their tables, so a user with only some tables gets neither. */
    GatewayView viewFor(User user, long after) {
        List<ParkedPieceStatus> pieces = parked.listFor(user);
        return new GatewayView(
                user.isLimited() ? List.of() : history.after(after),
                user.isLimited() ? List.of() : troubles(),
                queues.statusesFor(user),
                ParkedGroup.of(pieces),
                Stream.of(Receipt.State.PARKED, Receipt.State.IN_DOUBT)
                        .flatMap(state -> pieces.stream()
                                .filter(piece -> piece.state() == state)
                                .sorted(ParkedPieceStatus.OLDEST_FIRST)
                                .limit(GatewayView.SHOWN_PIECES))
                        .toList(),
                ConsumerReport.of(kafka.statuses(), user));
    }

    private List<GatewayView.UnhealthyComponent> troubles() {
        List<GatewayView.UnhealthyComponent> troubles = new ArrayList<>();
        indicators.forEach((bean, indicator) -> {
            Health health = indicator.health();
            if (health != null && health.getDetails().get("problems") instanceof List<?> problems) {
                troubles.add(new GatewayView.UnhealthyComponent(
                        bean.replace("HealthIndicator", ""),
                        health.getStatus().equals(Status.DOWN),
                        problems.stream().map(Object::toString).toList()));
            }
        });
        return troubles;
    }
}
