package io.shardgate.gateway.api;

import io.shardgate.gateway.kafka.KafkaIngestion;
import io.shardgate.gateway.kafka.delivery.Decisions;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PartitionCounter;
import io.shardgate.gateway.kafka.status.PartitionStatus;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The REST routes that show the Kafka partitions which this gateway reads, and let a paused one go on. */
@RestController
class KafkaController {
    private final KafkaIngestion sources;
    private final Decisions decisions;

    /** @param partitionId -1 for a topic of which this gateway reads no partition */
    record ConsumerReport(
            String database,
            String table,
            String groupId,
            String topic,
            int partitionId,
            long lag,
            boolean isPaused,
            String pauseReason,
            String lastWarning,
            long rows,
            long deadLetters) {}

    KafkaController(KafkaIngestion sources, Decisions decisions) {
        this.sources = sources;
        this.decisions = decisions;
    }

    @GetMapping("/api/v1/kafka/consumers")
    List<ConsumerReport> consumers() {
        return sources.statuses().stream().map(KafkaController::describe).toList();
    }

    @PostMapping("/api/v1/kafka/paused/{id}/resend")
    @ResponseStatus(HttpStatus.ACCEPTED)
    void resend(@PathVariable String id) {
        decisions.decide(id, Decisions.Decision.RESEND);
    }

    @PostMapping("/api/v1/kafka/paused/{id}/skip")
    @ResponseStatus(HttpStatus.ACCEPTED)
    void skip(@PathVariable String id) {
        decisions.decide(id, Decisions.Decision.SKIP);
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
                status.pauseReason(),
                status.warning().map(PartitionStatus.Warning::text).orElse(""),
                status.count(PartitionCounter.ROWS),
                status.count(PartitionCounter.DEAD_LETTERS));
    }
}
