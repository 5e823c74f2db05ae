package io.shardgate.node.store;

import io.shardgate.cluster.GatewayRegistry;
import io.shardgate.cluster.GatewayReport;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ViewGraph;
import io.shardgate.schema.WindowLimits;
import io.shardgate.sql.TableName;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How far back a default window must reach. Two tries of an insert are at most {@link WindowLimits#RETRY_TIME} apart, and
 * either may wait in a gateway's queue. So an ID is needed from that long before the oldest insert that may still come.
 */
final class NeededIds {
    private final GatewayRegistry gateways;
    private final ViewGraph views;
    private final long nowMillis;
    private @Nullable List<GatewayReport> reports;

    NeededIds(GatewayRegistry gateways, Schema schema, long nowMicros) {
        this.gateways = gateways;
        views = new ViewGraph(schema);
        nowMillis = TimeUnit.MICROSECONDS.toMillis(nowMicros);
    }

    /** In microseconds. */
    long since(TableName table) {
        if (reports == null) {
            reports = gateways.all();
        }
        // An insert that has waited for longer than any default window lasts cannot be helped.
        long earliest = nowMillis - TimeUnit.SECONDS.toMillis(WindowLimits.DEFAULT.seconds());
        long oldest = nowMillis;
        for (GatewayReport report : reports) {
            if (report.timeMillis() > earliest) {
                oldest = Math.min(oldest, Math.min(report.timeMillis(), oldestQueued(report, table)));
            }
        }
        return TimeUnit.MILLISECONDS.toMicros(oldest - WindowLimits.RETRY_TIME.toMillis());
    }

    private long oldestQueued(GatewayReport report, TableName table) {

        return report.backlog().stream()
                .filter(queue -> views.reachedFrom(queue.table()).contains(table))
                .mapToLong(GatewayReport.Backlog::sinceMillis)
                .min()
                .orElse(Long.MAX_VALUE);
    }
}
