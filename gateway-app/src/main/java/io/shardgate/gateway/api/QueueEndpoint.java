package io.shardgate.gateway.api;

import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.admin.QueueDrainer;
import io.shardgate.gateway.delivery.admin.QueueStatus;
import io.shardgate.gateway.peers.GatewayDirectory;
import java.util.List;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.stereotype.Component;

/**
 * The Actuator endpoint {@code /actuator/queue}. It reports what this gateway has queued and not yet delivered, and
 * lets an operator retire the gateway.
 */
@Component
@Endpoint(id = "queue")
public class QueueEndpoint {
    private final QueueAdmin queues;
    private final ParkedPieceAdmin parked;
    private final QueueDrainer drainer;
    private final GatewayDirectory directory;

    /** @param destinations the queues that are not empty */
    public record Backlog(
            boolean retired,
            long pieces,
            long bytes,
            long parked,
            long broken,
            long oldestAgeSeconds,
            List<QueueStatus> destinations) {}

    QueueEndpoint(QueueAdmin queues, ParkedPieceAdmin parked, QueueDrainer drainer, GatewayDirectory directory) {
        this.directory = directory;
        this.parked = parked;
        this.queues = queues;
        this.drainer = drainer;
    }

    @ReadOperation
    public Backlog backlog() {
        List<QueueStatus> busy = queues.statuses().stream()
                .filter(status -> status.dataFiles() > 0 || status.brokenDataFiles() > 0)
                .toList();
        return new Backlog(
                drainer.isRetired(),
                QueueStatus.total(busy, QueueStatus::dataFiles),
                QueueStatus.total(busy, QueueStatus::dataCompressedBytes),
                parked.list().size(),
                QueueStatus.total(busy, QueueStatus::brokenDataFiles),
                busy.stream().mapToLong(QueueStatus::oldestAgeSeconds).max().orElse(0),
                busy);
    }

    @WriteOperation
    public Backlog setRetired(boolean retired) {
        if (retired) {
            drainer.retire();
        } else {
            drainer.resume();
        }
        directory.refresh();
        return backlog();
    }
}
