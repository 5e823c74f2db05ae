package io.shardgate.node.store;

import io.shardgate.cluster.GatewayReport;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.FormerNames;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Computes how far back a dedup window with the default limits must reach. Two tries of an insert are at most
 * {@link DedupWindowLimits#RETRY_TIME} apart, and either may wait in a gateway's queue. So the window must reach that long
 * before the oldest insert that may still arrive.
 */
final class BlockIdRetention {
    private final GatewayRegistry gateways;
    private final ViewGraph views;
    private final FormerNames names;
    private final long nowMillis;
    private @Nullable List<GatewayReport> reports;

    BlockIdRetention(GatewayRegistry gateways, Schema schema, long nowMicros) {
        this.gateways = gateways;
        views = new ViewGraph(schema);
        names = new FormerNames(schema);
        nowMillis = TimeUnit.MICROSECONDS.toMillis(nowMicros);
    }

    /** Returns the time, in microseconds, from which the table's block IDs must be kept. */
    long neededSince(TableName table) {
        if (reports == null) {
            reports = gateways.all();
        }
        // A report that is older than a default window's age limit is ignored, since the IDs that its inserts need have
        // expired anyway.
        long earliest = nowMillis - TimeUnit.SECONDS.toMillis(DedupWindowLimits.DEFAULT.seconds());
        long oldest = nowMillis;
        for (GatewayReport report : reports) {
            if (report.timeMillis() > earliest) {
                oldest = Math.min(oldest, Math.min(report.timeMillis(), oldestQueued(report, table)));
            }
        }
        return TimeUnit.MILLISECONDS.toMicros(oldest - DedupWindowLimits.RETRY_TIME.toMillis());
    }

    private long oldestQueued(GatewayReport report, TableName table) {

        List<TableName> formerNames = names.allNamesOf(table).toList();
        return report.backlog().stream()
                .filter(queue -> formerNames.contains(queue.table())
                        || views.reachedFrom(queue.table()).contains(table))
                .mapToLong(GatewayReport.Backlog::sinceMillis)
                .min()
                .orElse(Long.MAX_VALUE);
    }
}
