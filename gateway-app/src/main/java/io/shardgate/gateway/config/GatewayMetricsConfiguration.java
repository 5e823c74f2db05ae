package io.shardgate.gateway.config;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.admin.QueueStatus;
import io.shardgate.metrics.GaugeTable;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The gauges of the queues. */
@Configuration(proxyBeanMethods = false)
class GatewayMetricsConfiguration {
    @Bean
    GaugeTable<QueueTotals> queueGauges(MeterRegistry registry, QueueAdmin queues) {
        return new GaugeTable<>(registry, () -> byDestination(queues.statuses()), QueueTotals::labels)
                .gauge(
                        "shardgate.queue.pieces",
                        "Pieces that have not landed, parked ones too",
                        queue -> queue.sum(QueueStatus::dataFiles))
                .gauge(
                        "shardgate.queue.bytes",
                        "Their size on disk",
                        queue -> queue.sum(QueueStatus::dataCompressedBytes))
                .gauge(
                        "shardgate.queue.oldest.age.seconds",
                        "How long the oldest has waited",
                        queue -> queue.max(QueueStatus::oldestAgeSeconds))
                .gauge(
                        "shardgate.queue.errors",
                        "Failed sends since the last that succeeded",
                        queue ->
                                queue.sum(status -> status.errorCount() - status.parkedFiles() - status.inDoubtFiles()))
                .gauge(
                        "shardgate.queue.parked",
                        "Pieces that the shard refuses",
                        queue -> queue.sum(QueueStatus::parkedFiles))
                .gauge(
                        "shardgate.queue.in.doubt",
                        "Pieces that may or may not be stored, and wait for an operator",
                        queue -> queue.sum(QueueStatus::inDoubtFiles))
                .gauge(
                        "shardgate.queue.broken",
                        "Damaged records in broken/",
                        queue -> queue.sum(QueueStatus::brokenDataFiles))
                .flag(
                        "shardgate.queue.stopped",
                        "Whether an operator has stopped sends",
                        queue -> queue.statuses().get(0).isBlocked());
    }

    /**
     * The queues that share one set of labels. There are several if a table was created again over another local table.
     */
    record QueueTotals(Tags labels, List<QueueStatus> statuses) {
        double sum(ToLongFunction<QueueStatus> value) {
            return (double) statuses.stream().mapToLong(value).sum();
        }

        double max(ToLongFunction<QueueStatus> value) {
            return (double) statuses.stream().mapToLong(value).max().orElse(0);
        }
    }

    private static List<QueueTotals> byDestination(List<QueueStatus> statuses) {
        return statuses.stream()
                .collect(Collectors.groupingBy(status -> Tags.of(
                        "table", new TableName(status.database(), status.table()).toString(),
                        "shard", Integer.toString(status.shardNum()),
                        "replica", status.replica())))
                .entrySet()
                .stream()
                .map(group -> new QueueTotals(group.getKey(), group.getValue()))
                .toList();
    }
}
