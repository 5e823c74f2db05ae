package io.shardgate.gateway.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class RecordBufferTest {
    private static final TopicPartition PARTITION = new TopicPartition("events", 0);

    private final RecordBuffer buffer = new RecordBuffer();

    @Test
    void aMarkerAtTheEndOfARangeIsNotTakenForAReplacedRecord() {
        buffer.reset(98);
        buffer.add(PARTITION, List.of(record(98, 1), record(100, 2)));

        assertThat(buffer.hasLaterEpochBelow(100, 1)).isFalse();
    }

    @Test
    void aRecordOfALaterLeaderWithinARangeHasReplacedAnother() {
        buffer.reset(98);
        buffer.add(PARTITION, List.of(record(98, 1), record(99, 2), record(100, 2)));

        assertThat(buffer.hasLaterEpochBelow(100, 1)).isTrue();
        assertThat(buffer.endOf(1)).isEqualTo(99);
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
