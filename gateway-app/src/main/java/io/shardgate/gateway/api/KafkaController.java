package io.shardgate.gateway.api;

import io.shardgate.gateway.kafka.KafkaIngestion;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PartitionCounter;
import io.shardgate.gateway.kafka.status.PartitionStatus;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The REST route that shows the Kafka partitions which this gateway reads. */
@RestController
class KafkaController {
    private final KafkaIngestion sources;

    /** @param partitionId -1 for a topic of which this gateway reads no partition */
    record ConsumerReport(
            String database,
            String table,
            String groupId,
            String topic,
            int partitionId,
            long lag,
            boolean isPaused,
            long rows,
            long deadLetters) {}

    KafkaController(KafkaIngestion sources) {
        this.sources = sources;
    }

    @GetMapping("/api/v1/kafka/consumers")
    List<ConsumerReport> consumers() {
        return sources.statuses().stream().map(KafkaController::describe).toList();
    }

    private static ConsumerReport describe(PartitionStatus status) {
        KafkaSource source = status.source();
        return new ConsumerReport(
                source.table().database(),
                source.table().table(),
                source.group(),
                status.topic(),
                status.partition(),
                status.lag(),
                status.isPaused(),
                status.count(PartitionCounter.ROWS),
                status.count(PartitionCounter.DEAD_LETTERS));
    }
}
