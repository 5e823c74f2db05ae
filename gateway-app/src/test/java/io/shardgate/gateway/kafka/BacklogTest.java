package io.shardgate.gateway.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private static final TopicPartition PARTITION = new TopicPartition("events", 0);

    private final Backlog backlog = new Backlog();

    @Test
    void aMarkerAtTheEndOfARangeIsNotTakenForAReplacedRecord() {
        backlog.reset(98);
        backlog.add(PARTITION, List.of(record(98, 1), record(100, 2)));

        assertThat(backlog.hasLaterEpochBelow(100, 1)).isFalse();
    }

    @Test
    void aRecordOfALaterLeaderWithinARangeHasReplacedAnother() {
        backlog.reset(98);
        backlog.add(PARTITION, List.of(record(98, 1), record(99, 2), record(100, 2)));

        assertThat(backlog.hasLaterEpochBelow(100, 1)).isTrue();
        assertThat(backlog.endOf(1)).isEqualTo(99);
    }

    private static ConsumerRecord<byte[], byte[]> record(long offset, int leaderEpoch) {
        return new ConsumerRecord<>(
                PARTITION.topic(),
                PARTITION.partition(),
                offset,
                0,
                TimestampType.CREATE_TIME,
                -1,
                1,
                null,
                new byte[1],
                new RecordHeaders(),
                Optional.of(leaderEpoch));
    }
}
