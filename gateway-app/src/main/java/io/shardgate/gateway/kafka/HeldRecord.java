package io.shardgate.gateway.kafka;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A record that waits to be packed. The client's own is several objects, each of which the collector would copy. */
final class HeldRecord {
    /** What a record or a header takes besides its bytes. */
    private static final int OVERHEAD_BYTES = 72;

    private final TopicPartition partition;
    private final long offset;
    private final long timestamp;
    private final byte @Nullable [] key;
    private final byte @Nullable [] value;
    private final List<Header> headers;

    HeldRecord(TopicPartition partition, ConsumerRecord<byte[], byte[]> fetched) {
        this.partition = partition;
        offset = fetched.offset();
        timestamp = fetched.timestamp();
        key = fetched.key();
        value = fetched.value();
        headers = List.of(fetched.headers().toArray());
    }

    String topic() {
        return partition.topic();
    }

    int partition() {
        return partition.partition();
    }

    long offset() {
        return offset;
    }

    long timestamp() {
        return timestamp;
    }

    byte @Nullable [] key() {
        return key;
    }

    /** Null for a tombstone. */
    byte @Nullable [] value() {
        return value;
    }

    int valueBytes() {
        return lengthOf(value);
    }

    List<Header> headers() {
        return headers;
    }

    long heapBytes() {
        long bytes = (long) OVERHEAD_BYTES + lengthOf(key) + lengthOf(value);
        for (int i = 0; i < headers.size(); i++) {
            bytes += heapBytesOf(headers.get(i));
        }
        return bytes;
    }

    static long heapBytesOf(Header header) {
        return 2L * OVERHEAD_BYTES + header.key().length() + lengthOf(header.value());
    }

    private static int lengthOf(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
