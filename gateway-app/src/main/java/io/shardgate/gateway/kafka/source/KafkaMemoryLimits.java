package io.shardgate.gateway.kafka.source;

/**
 * Divides Kafka's share of the heap: a quarter for what the consumers keep, a quarter for dead letters, and half for the
 * records that wait to be parsed.
 */
public record KafkaMemoryLimits(long bytes, int sources) {
    private static final int MIB = 1 << 20;

    /** The limit of one fetch response, which may be compressed. */
    public int fetchBytes() {
        return (int) Math.max(MIB, Math.min(8 * MIB, quarterPerSource() / 2));
    }

    /** The decompressed records that a consumer keeps between polls. */
    public long heldBackBytes() {
        return quarterPerSource() / 2;
    }

    /** The limit of one poll's records, after decompression. */
    public long pollBytes() {
        return Math.min(4 * MIB, quarterPerSource());
    }

    /**
     * The limit of the records that all sources buffer. It leaves room for the one poll by which each may exceed it.
     */
    public long bufferBytes() {
        return bytes / 2 - sources * pollBytes();
    }

    /**
     * The dead-letter producer's buffer. It is never smaller than the largest record that a broker takes by default.
     */
    public int deadLetterBytes() {
        return (int) Math.max(2 * MIB, Math.min(32 * MIB, bytes / 4));
    }

    private long quarterPerSource() {
        return bytes / 4 / Math.max(1, sources);
    }
}
