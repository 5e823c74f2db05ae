package io.shardgate.gateway.coordination;

import io.shardgate.binary.FormatVersion;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.GatewayReport;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes this gateway's {@link GatewayReport}, which tells the cluster how old its queued rows are and whether it is
 * ready for new weights. Only one thread uses it.
 */
final class GatewayReporter {
    /** How often an unchanged report is renewed. An old report only makes the shards keep their block IDs longer. */
    private static final Duration PERIOD = Duration.ofSeconds(30);

    private final UUID id;
    private final String name;
    private final QueueStore queues;
    private final EpochTracker epochs;
    private final GatewayRegistry registry;
    private final Clock clock;
    private @Nullable GatewayReport published;

    /** Where each queue ended when this gateway heard of the proposed revision. */
    private final Map<ShardQueue, Long> endsAtProposal = new HashMap<>();

    private long proposedRevision;
    private BooleanSupplier haveInsertsEnded = () -> true;

    GatewayReporter(
            UUID id, String name, QueueStore queues, EpochTracker epochs, GatewayRegistry registry, Clock clock) {
        this.id = id;
        this.name = name;
        this.queues = queues;
        this.epochs = epochs;
        this.registry = registry;
        this.clock = clock;
    }

    /** Publishes a report if the last one is old or no longer true, and says whether it did. */
    boolean report(ShardRouting routing) throws IOException {
        long now = clock.millis();
        long ready = readyRevision(routing.proposed());
        // The epoch is read before the queues, because an insert releases its epoch only once its pieces are queued.
        int inUse = epochs.oldestInUse();
        int oldestEpoch = queues.all().stream()
                .filter(queue -> queue.key().epoch() < inUse && !queue.isEmpty())
                .mapToInt(queue -> queue.key().epoch())
                .min()
                .orElse(inUse);
        if (published != null
                && published.readyForRevision() == ready
                && published.oldestEpoch() == oldestEpoch
                && Math.abs(now - published.timeMillis()) < PERIOD.toMillis()) {
            return false;
        }
        GatewayReport report = new GatewayReport(id, name, FormatVersion.LATEST, now, backlog(now), ready, oldestEpoch);
        published = null;
        registry.publish(report);
        published = report;
        return true;
    }

    /** Deletes the report if the queues are empty, and returns whether it did. The caller must keep them empty. */
    boolean withdraw() {
        boolean isEmpty = queues.all().stream().allMatch(ShardQueue::isEmpty);
        if (isEmpty) {
            published = null;
            registry.remove(id);
        }
        return isEmpty;
    }

    private long readyRevision(@Nullable ClusterDefinition proposed) {
        if (proposed == null) {
            endsAtProposal.clear();
            return 0;
        }
        if (proposed.revision() != proposedRevision) {
            proposedRevision = proposed.revision();
            haveInsertsEnded = epochs.watchCurrentInserts();
            queues.all().forEach(queue -> endsAtProposal.put(queue, queue.endNumber()));
        }
        boolean isReady = haveInsertsEnded.getAsBoolean()
                && queues.all().stream()
                        .allMatch(queue -> queue.isEmpty()
                                || (queue.failure().isEmpty()
                                        && queue.hasPassed(endsAtProposal.getOrDefault(queue, 0L))
                                        && queue.outboxes().stream().allMatch(outbox -> outbox.parkedBytes() == 0)));
        return isReady ? proposedRevision : 0;
    }

    private List<GatewayReport.Backlog> backlog(long now) throws IOException {
        Map<TableName, Long> oldest = new LinkedHashMap<>();
        for (ShardQueue queue : queues.all()) {
            // A piece from the future was dated by a clock that had not been checked, and may be of any age.
            queue.oldestPending()
                    .map(time -> time.toEpochMilli() > now + PERIOD.toMillis() ? 0 : time.toEpochMilli())
                    .ifPresent(since -> oldest.merge(queue.key().localTable(), since, Math::min));
        }
        return oldest.entrySet().stream()
                .map(table -> new GatewayReport.Backlog(table.getKey(), table.getValue()))
                .toList();
    }
}
