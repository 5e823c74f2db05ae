package io.shardgate.gateway.console;

import io.shardgate.gateway.delivery.admin.ParkedGroup;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin.ParkedPieceStatus;
import io.shardgate.gateway.delivery.admin.QueueStatus;
import io.shardgate.gateway.kafka.status.ConsumerReport;
import java.util.List;

/**
 * One gateway's part of the overview.
 *
 * @param oldestPieces the first few that are parked, and the first few that are in doubt
 */
record GatewayView(
        List<IngestHistory.Sample> samples,
        List<UnhealthyComponent> troubles,
        List<QueueStatus> queues,
        List<ParkedGroup> parkedGroups,
        List<ParkedPieceStatus> oldestPieces,
        List<ConsumerReport> consumers) {
    static final int SHOWN_PIECES = 20;

    /** A health component that is not up. */
    record UnhealthyComponent(String component, boolean isDown, List<String> problems) {}
}
