package io.shardgate.gateway.kafka.client;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A compact copy of a Kafka record that waits to be packed. The client's own {@code ConsumerRecord} is several objects,
 * each of which the garbage collector would have to copy.
 */
public final class FetchedRecord {
    /** What a record or a header takes besides its bytes. */
    private static final int OVERHEAD_BYTES = 72;

    private final TopicPartition partition;
    private final long offset;
    private final long timestamp;
    private final byte @Nullable [] key;
    private final byte @Nullable [] value;
    private final List<Header> headers;

    public FetchedRecord(TopicPartition partition, ConsumerRecord<byte[], byte[]> fetched) {
        this.partition = partition;
        offset = fetched.offset();
        timestamp = fetched.timestamp();
        key = fetched.key();
        value = fetched.value();
        headers = List.of(fetched.headers().toArray());
    }

    public String topic() {
        return partition.topic();
    }

    public int partition() {
        return partition.partition();
    }

    public long offset() {
        return offset;
    }

    public long timestamp() {
        return timestamp;
    }

    public byte @Nullable [] key() {
        return key;
    }

    /** Null for a tombstone. */
    public byte @Nullable [] value() {
        return value;
    }

    public int valueBytes() {
        return lengthOf(value);
    }

    List<Header> headers() {
        return headers;
    }

    public long heapBytes() {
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
