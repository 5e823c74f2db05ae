package io.shardgate.gateway.clickhouse.dedup;

import io.shardgate.cluster.ClusterView;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Tells {@link ClaimMaintenance} what this gateway's queues and the tables' windows need. */
public record QueueNeeds(QueueStore queues, ClusterView cluster) implements ClaimMaintenance.Needs {
    @Override
    public Optional<Instant> oldestQueued(TableName table) throws IOException {
        List<Instant> times = new ArrayList<>();
        for (ShardQueue queue : queues.all()) {
            if (queue.key().localTable().equals(table)) {
                queue.oldestPending().ifPresent(times::add);
            }
        }
        return times.stream().min(Comparator.naturalOrder());
    }

    @Override
    public long minIds(TableName table) {
        long window = cluster.schema()
                .findLocal(table)
                .map(local -> local.limitsOf(DedupWindowKind.MAIN).blocks())
                .orElse(0L);
        return Math.max(window, DedupWindowLimits.DEFAULT.blocks())
                * cluster.topology().replicas().size();
    }
}
