package io.shardgate.node.config;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.interpreter.NodeSystemTables;
import io.shardgate.metrics.GaugeTable;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.merge.TtlPauses;
import io.shardgate.node.mutation.MutationStatus;
import io.shardgate.node.read.NodeStatus;
import io.shardgate.sql.ast.TableName;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The gauges and counters that describe a node's parts, replication, dedup windows, merges and mutations. */
@Configuration(proxyBeanMethods = false)
class NodeMetricsConfiguration {
    private final MeterRegistry registry;
    private final ClusterMembership cluster;

    record TableParts(TableName table, List<NodeSystemTables.PartRow> active) {
        double sum(ToLongFunction<NodeSystemTables.PartRow> value) {
            return (double) active.stream().mapToLong(value).sum();
        }

        double mostInOnePartition() {
            return (double) Collections.max(active.stream()
                    .collect(Collectors.groupingBy(NodeSystemTables.PartRow::partition, Collectors.counting()))
                    .values());
        }
    }

    NodeMetricsConfiguration(MeterRegistry registry, ClusterMembership cluster) {
        this.registry = registry;
        this.cluster = cluster;
    }

    @Bean
    GaugeTable<TableParts> partGauges(NodeStatus status) {
        return byTable(() -> activeParts(status), TableParts::table)
                .gauge(
                        "shardgate.parts",
                        "Active parts",
                        parts -> parts.active().size())
                .gauge("shardgate.parts.rows", "Their rows", parts -> parts.sum(NodeSystemTables.PartRow::rows))
                .gauge(
                        "shardgate.parts.bytes",
                        "Their size on disk",
                        parts -> parts.sum(NodeSystemTables.PartRow::bytes))
                .gauge(
                        "shardgate.parts.fullest.partition",
                        "Active parts in the partition with the most",
                        TableParts::mostInOnePartition);
    }

    @Bean
    GaugeTable<NodeSystemTables.ReplicaRow> replicationGauges(NodeStatus status) {
        return byTable(status::replicas, NodeSystemTables.ReplicaRow::table)
                .gauge("shardgate.replication.missing.parts", "Parts that this replica has yet to fetch", row ->
                        (double) row.queueSize())
                .gauge("shardgate.replication.delay.seconds", "The age of the oldest", row ->
                        (double) row.delaySeconds())
                .flag(
                        "shardgate.replication.readonly",
                        "Whether this replica cannot commit",
                        NodeSystemTables.ReplicaRow::isReadOnly);
    }

    @Bean
    GaugeTable<NodeSystemTables.DeduplicationRow> deduplicationGauges(NodeStatus status) {
        Supplier<List<NodeSystemTables.DeduplicationRow>> withWindows = () -> status.deduplication().stream()
                .filter(row -> row.main().size() > 0)
                .toList();
        return byTable(withWindows, NodeSystemTables.DeduplicationRow::table)
                .gauge("shardgate.dedup.horizon.seconds", "How late a retry may come and still be caught", row ->
                        (double) row.main().horizonSeconds())
                .gauge(
                        "shardgate.dedup.window.ratio",
                        "How full the window is",
                        row -> Math.min(
                                1, (double) row.main().blockIds() / row.main().size()));
    }

    @Bean
    GaugeTable<MutationStatus.Backlog> mutationGauges(MutationStatus status) {
        return byTable(status::backlogs, MutationStatus.Backlog::table)
                .gauge(
                        "shardgate.mutations.open",
                        "Mutations that are not done",
                        backlog -> backlog.open().size())
                .flag(
                        "shardgate.mutations.failing",
                        "Whether the first of them fails",
                        MutationStatus.Backlog::isFailing);
    }

    @Bean
    GaugeTable<TtlPauses.Pause> ttlGauges(TtlPauses pauses) {
        return byTable(pauses::current, TtlPauses.Pause::table)
                .flag("shardgate.ttl.paused", "Whether this node leaves the table's expired rows alone", pause -> true);
    }

    @Bean
    MeterBinder mergeCounters(ObjectProvider<MergeScheduler> stores) {
        return bound -> stores.forEach(merges -> {
            FunctionCounter.builder("shardgate.merges", merges, MergeScheduler::finished)
                    .description("Merges that this replica ran")
                    .tags("store", merges.store().name(), "outcome", "finished")
                    .register(bound);
            FunctionCounter.builder("shardgate.merges", merges, MergeScheduler::failed)
                    .description("Merges that this replica ran")
                    .tags("store", merges.store().name(), "outcome", "failed")
                    .register(bound);
        });
    }

    private <T> GaugeTable<T> byTable(Supplier<List<T>> rows, Function<T, TableName> table) {
        return new GaugeTable<>(
                registry,
                () -> cluster.knowsCluster() ? rows.get() : List.of(),
                row -> Tags.of("table", table.apply(row).toString()));
    }

    private static List<TableParts> activeParts(NodeStatus status) {
        return status.parts().stream()
                .filter(NodeSystemTables.PartRow::active)
                .collect(Collectors.groupingBy(NodeSystemTables.PartRow::table))
                .entrySet()
                .stream()
                .map(table -> new TableParts(table.getKey(), table.getValue()))
                .toList();
    }
}
