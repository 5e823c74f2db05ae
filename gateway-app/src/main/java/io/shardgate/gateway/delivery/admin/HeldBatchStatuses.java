package io.shardgate.gateway.delivery.admin;

import io.shardgate.gateway.delivery.background.QueueSender;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.queue.Outbox;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Shows {@link HeldBatches} as part of the queues, although a batch knows only its local table and its destination. */
final class HeldBatchStatuses {
    private HeldBatchStatuses() {}

    /** Whether the batch went where this queue's pieces go. */
    static boolean isOf(Outbox outbox, HeldBatches.Summary batch) {
        return outbox.queue().key().localTable().equals(batch.table())
                && Destination.of(outbox).equals(batch.destination());
    }

    /**
     * Adds each batch to the first queue that it fits. A batch that fits none, as after foreground inserts, gets a row
     * under its local table's name.
     */
    static List<QueueStatus> addTo(
            List<QueueSender> senders, List<QueueStatus> ofSenders, HeldBatches held, Instant now) {
        List<QueueStatus> statuses = new ArrayList<>(ofSenders);
        Map<List<Object>, Integer> ownRows = new HashMap<>();
        for (HeldBatches.HeldBatch each : held.list()) {
            HeldBatches.Summary batch = each.summary();
            int row = IntStream.range(0, senders.size())
                    .filter(i -> isOf(senders.get(i).outbox(), batch))
                    .findFirst()
                    .orElseGet(() -> ownRows.computeIfAbsent(List.of(batch.table(), batch.destination()), key -> {
                        statuses.add(QueueStatus.empty(batch));
                        return statuses.size() - 1;
                    }));
            statuses.set(row, statuses.get(row).with(batch, now));
        }
        return statuses;
    }
}
