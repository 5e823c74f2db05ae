package io.shardgate.gateway.kafka.client;

import java.nio.ByteBuffer;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * A pass-through deserializer that ends a poll once its records take a number of bytes. Kafka's own limits count
 * records or compressed bytes, so they do not bound the heap.
 *
 * <p>The client decompresses one record at a time and hands its key and value to the deserializer. If that throws, the
 * poll returns the records before it, and the next poll begins with the same record. A poll's first record is always
 * taken.
 */
public final class PollLimitDeserializer implements Deserializer<byte[]> {
    private final long limit;
    private long taken;
    private long largest;
    private boolean hasEndedPoll;
    /**
     * The current record's headers. The client creates them anew for each record, so they show where a record begins.
     */
    private @Nullable Headers current;

    public PollLimitDeserializer(long limit) {
        this.limit = limit;
    }

    public void startPoll() {
        taken = 0;
        largest = 0;
        hasEndedPoll = false;
    }

    public boolean hasEndedPoll() {
        return hasEndedPoll;
    }

    /** The largest key, value or header that this poll has met. */
    public long largestBytes() {
        return largest;
    }

    @Override
    public byte[] deserialize(String topic, byte[] data) {
        return data;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public byte[] deserialize(String topic, Headers headers, ByteBuffer data) {
        largest = Math.max(largest, data.remaining());
        if (headers != current) {
            if (taken > limit) {
                hasEndedPoll = true;
                throw new SerializationException("The poll is full");
            }
            current = headers;
            for (Header header : headers.toArray()) {
                long headerBytes = FetchedRecord.heapBytesOf(header);
                largest = Math.max(largest, headerBytes);
                taken += headerBytes;
            }
        }
        byte[] bytes = new byte[data.remaining()];
        data.get(data.position(), bytes);
        taken += bytes.length;
        return bytes;
    }
}
