package io.shardgate.gateway.api;

import io.shardgate.auth.User;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.Topology;
import io.shardgate.error.ShardgateException;
import io.shardgate.http.RequestUser;
import io.shardgate.schema.Table;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The REST routes that describe the cluster and its tables. */
@RestController
class ClusterController {
    /** Stands for what a change of the weights waits for, which may be another team's table. */
    private static final String UNDER_WAY = "A change of the shard weights is under way";

    private final ClusterView cluster;
    private final ClusterSummary summary;

    /**
     * @param pendingChange what a change of the weights waits for, or null
     * @param outage why the rest may be out of date, or null
     */
    record ClusterReport(
            String name,
            String backEnd,
            long revision,
            String internalReplication,
            long schemaVersion,
            int format,
            @Nullable String pendingChange,
            @Nullable String outage,
            List<ShardReport> shards) {}

    record ShardReport(int shard, int weight, List<ReplicaReport> replicas) {}

    record ReplicaReport(String name, String url, boolean alive) {}

    ClusterController(ClusterView cluster, ClusterSummary summary) {
        this.cluster = cluster;
        this.summary = summary;
    }

    @GetMapping("/api/v1/cluster")
    ClusterReport cluster(HttpServletRequest request) {
        Topology topology = cluster.topology();
        ClusterDefinition definition = topology.requireDefinition();
        List<ShardReport> shards = definition.shards().stream()
                .map(shard -> new ShardReport(
                        shard,
                        definition.weights().get(shard - 1),
                        topology.replicasOf(shard).stream().map(this::describe).toList()))
                .toList();
        return new ClusterReport(
                summary.name(),
                summary.backEnd().name().toLowerCase(Locale.ROOT),
                definition.revision(),
                definition.internalReplication().toString(),
                cluster.schema().version(),
                cluster.schema().format(),
                summary.pendingChange()
                        .get()
                        .map(reason -> RequestUser.of(request).isLimited() ? UNDER_WAY : reason)
                        .orElse(null),
                cluster.outage().map(ShardgateException::message).orElse(null),
                shards);
    }

    @GetMapping("/api/v1/tables")
    List<TableReport> tables(HttpServletRequest request) {
        User user = RequestUser.of(request);
        return cluster.schema().all(Table.class).stream()
                .filter(table -> user.sees(table.name()))
                .map(summary.describer())
                .toList();
    }

    private ReplicaReport describe(Replica replica) {
        return new ReplicaReport(replica.name(), replica.url(), cluster.isAlive(replica));
    }
}
